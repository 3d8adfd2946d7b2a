// Package e2e_test uses Hamlet as people and agents do: through the real binary, with other people's clients.
package e2e_test

import (
	"testing"

	"github.com/hamlet/hamlet/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = harness.Object
