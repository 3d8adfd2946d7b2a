// These tests call the service over gRPC. They share one package so that the whole product is linked only once.
// Each file is named for the package that it tests.

package community_test

import (
	"testing"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }
