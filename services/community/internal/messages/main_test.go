package messages_test

import (
	"testing"

	"github.com/hamlet/hamlet/internal/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }
