// Package api_test checks every RPC from one table: who may call it, that it refuses another
// community's ids, that it survives bad input, and that /openapi.json describes its responses.
// A new RPC needs a row in table_test.go.
package api_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// ranOnlySomeRPCs is true under `-run /RPCName`, when checks that every RPC was covered do not apply.
func ranOnlySomeRPCs() bool { return strings.Contains(flag.Lookup("test.run").Value.String(), "/") }
