package httpserve

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/felixge/httpsnoop"

	"github.com/hamlet/hamlet/internal/apierr"
)

const (
	budgetBytes = 64 << 20
	// What a request costs before it has a body, which makes room for 2,048.
	requestBytes = 32 << 10
	// A body is copied about this often on its way to a service.
	bodyCopies = 4
	// How long a client may take over one write before it is cut off.
	readerPatience = time.Minute
)

// budget is the memory that the requests under way hold. When it is spent, more are refused.
type budget struct{ spent atomic.Int64 }

// share is one request's part of a budget.
type share struct {
	budget *budget
	bytes  int64
}

type shareKey struct{}

func withinBudget(next http.Handler) http.Handler {
	b := &budget{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		own := &share{budget: b}
		defer own.release()
		if err := own.take(requestBytes); err != nil {
			discardBody(r)
			apierr.WriteHTTP(w, err)
			return
		}
		next.ServeHTTP(b.meter(w), r.WithContext(context.WithValue(r.Context(), shareKey{}, own)))
	})
}

// take keeps the last quarter for small requests, so that a flood of large ones shuts nobody else out.
func (s *share) take(bytes int64) error {
	ceiling := int64(budgetBytes)
	if s.bytes += bytes; s.bytes > 4*requestBytes {
		ceiling -= budgetBytes / 4
	}
	if s.budget.spent.Add(bytes) > ceiling {
		s.release()
		return apierr.Overloaded
	}
	return nil
}

func (s *share) release() {
	s.budget.spent.Add(-s.bytes)
	s.bytes = 0
}

// Write charges for a body as it arrives, so that a client who only announces a large one takes nothing.
func (s *share) Write(body []byte) (int, error) {
	return len(body), s.take(bodyCopies * int64(len(body)))
}

// meter charges for a response until the client has taken it. By then it is too late to refuse.
func (b *budget) meter(w http.ResponseWriter) http.ResponseWriter {
	return httpsnoop.Wrap(w, httpsnoop.Hooks{Write: func(write httpsnoop.WriteFunc) httpsnoop.WriteFunc {
		return func(response []byte) (int, error) {
			b.spent.Add(int64(len(response)))
			defer b.spent.Add(-int64(len(response)))
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(readerPatience)) // If it fails, so does the write.
			return write(response)
		}
	}})
}
