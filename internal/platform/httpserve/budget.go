package httpserve

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/felixge/httpsnoop"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

const (
	budgetBytes = 64 << 20
	// Neither one machine nor large requests get more than this, so that a flood shuts nobody else out.
	greedyBytes = budgetBytes * 3 / 4
	// What a request costs before it has a body, which makes room for 2,048.
	requestBytes = 32 << 10
	// A body is copied about this often on its way to a service.
	bodyCopies = 4
	// How long a client may take over one write before it is cut off.
	readerPatience = time.Minute
)

// budget is the memory that the requests under way hold. When it is spent, more are refused.
type budget struct {
	mutex     sync.Mutex
	byMachine map[string]int64
	// total counts no machine for more than its part, which answers that it does not take can push it past.
	total int64
}

func (b *budget) add(machine string, bytes int64) (own, total int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	own = b.byMachine[machine] + bytes
	b.total += min(own, greedyBytes) - min(b.byMachine[machine], greedyBytes)
	if b.byMachine[machine] = own; own == 0 {
		delete(b.byMachine, machine)
	}
	return own, b.total
}

// share is one request's part of a budget.
type share struct {
	budget  *budget
	machine string
	bytes   int64
}

type shareKey struct{}

func withinBudget(next http.Handler) http.Handler {
	b := &budget{byMachine: map[string]int64{}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		own := &share{budget: b, machine: origin.From(r.Context()).Machine()}
		defer own.release()
		if err := own.take(requestBytes); err != nil {
			discardBody(r)
			apierr.WriteHTTP(w, err)
			return
		}
		next.ServeHTTP(own.meter(w), r.WithContext(context.WithValue(r.Context(), shareKey{}, own)))
	})
}

func (s *share) take(bytes int64) error {
	s.bytes += bytes
	own, total := s.budget.add(s.machine, bytes)
	if isLarge := s.bytes > 4*requestBytes; total > budgetBytes || own > greedyBytes || isLarge && total > greedyBytes {
		s.release()
		return apierr.Overloaded
	}
	return nil
}

// Reserve charges memory to a request that has come through [Front], until it ends. It fails if there is too little left.
func Reserve(ctx context.Context, bytes int) error {
	own, _ := ctx.Value(shareKey{}).(*share)
	return own.take(int64(bytes))
}

func (s *share) release() {
	s.budget.add(s.machine, -s.bytes)
	s.bytes = 0
}

// Write charges for a body as it arrives, so that a client who only announces a large one takes nothing.
func (s *share) Write(body []byte) (int, error) {
	return len(body), s.take(bodyCopies * int64(len(body)))
}

// meter charges for a response until the client has taken it. By then it is too late to refuse.
func (s *share) meter(w http.ResponseWriter) http.ResponseWriter {
	return httpsnoop.Wrap(w, httpsnoop.Hooks{Write: func(write httpsnoop.WriteFunc) httpsnoop.WriteFunc {
		return func(response []byte) (int, error) {
			s.budget.add(s.machine, int64(len(response)))
			defer s.budget.add(s.machine, -int64(len(response)))
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(readerPatience)) // If it fails, so does the write.
			return write(response)
		}
	}})
}
