package stack

import "github.com/hamlet/hamlet/internal/platform/ops"

// Monitor lets the reference list the metrics.
func (s *Stack) Monitor() *ops.Monitor { return s.monitor }
