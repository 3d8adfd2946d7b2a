package stack

import "github.com/hamlet/hamlet/internal/platform/ops"

// Board lets the reference list the metrics.
func (s *Stack) Board() *ops.Board { return s.board }
