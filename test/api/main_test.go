// Package api_test holds every RPC to one table: who may call it, that it knows no other
// community's ids, that bad input does it no harm, and that /openapi.json describes its answers.
// A new RPC needs a row in table_test.go.
package api_test

import (
	"testing"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }
