// Package clients_test calls the real binary with the official Go, TypeScript and Python MCP clients, and runs MCP's conformance suite.
package clients_test

import (
	"testing"

	"github.com/hamlet/hamlet/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = harness.Object
