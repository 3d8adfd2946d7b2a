// The features' tests call the service over gRPC, so they share this package, and one linking of the whole product.
// Each file is named for the package that it tests.

package community_test

import (
	"testing"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }
