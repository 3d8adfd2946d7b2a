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
	budgetBytes = 80 << 20
	// Neither one machine nor all large requests together may use more than this, so that a flood leaves room for others.
	maxShareBytes = budgetBytes * 3 / 4
	// The fixed cost of a request, without its body. The budget fits 2,560 such requests.
	requestBytes = 32 << 10
	// A body is copied about this many times on its way to a service.
	bodyCopies = 4
	// A client that takes longer than this to accept one write is disconnected.
	writeTimeout = time.Minute
)

// budget tracks the memory held by requests in flight. New requests are rejected while it is used up.
type budget struct {
	mutex     sync.Mutex
	byMachine map[string]int64
	// total counts at most maxShareBytes per machine. A machine can exceed that by not reading its responses.
	total int64
}

func (b *budget) add(machine string, bytes int64) (own, total int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	own = b.byMachine[machine] + bytes
	b.total += min(own, maxShareBytes) - min(b.byMachine[machine], maxShareBytes)
	b.byMachine[machine] = own
	if own == 0 {
		delete(b.byMachine, machine)
	}
	return own, b.total
}

// reservation is the memory that one request has reserved.
type reservation struct {
	budget  *budget
	machine string
	bytes   int64
}

type reservationKey struct{}

func withMemoryBudget(next http.Handler) http.Handler {
	b := &budget{byMachine: map[string]int64{}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		own := &reservation{budget: b, machine: origin.From(r.Context()).ClientKey()}
		defer own.release()
		if err := own.reserve(requestBytes); err != nil {
			discardBody(r)
			apierr.WriteHTTP(w, err)
			return
		}
		next.ServeHTTP(own.meter(w), r.WithContext(context.WithValue(r.Context(), reservationKey{}, own)))
	})
}

func (res *reservation) reserve(bytes int64) error {
	res.bytes += bytes
	own, total := res.budget.add(res.machine, bytes)
	isLarge := res.bytes > 4*requestBytes
	if total > budgetBytes || own > maxShareBytes || isLarge && total > maxShareBytes {
		res.release()
		return apierr.Overloaded
	}
	return nil
}

// Reserve charges memory to a request that has come through [Middleware], until it ends. It fails if there is too little left.
func Reserve(ctx context.Context, bytes int) error {
	own, _ := ctx.Value(reservationKey{}).(*reservation)
	return own.reserve(int64(bytes))
}

func (res *reservation) release() {
	res.budget.add(res.machine, -res.bytes)
	res.bytes = 0
}

// Write charges for a body as it arrives, so that a large Content-Length alone reserves nothing.
func (res *reservation) Write(body []byte) (int, error) {
	return len(body), res.reserve(bodyCopies * int64(len(body)))
}

// meter charges for each write of a response until the client has read it. It never rejects, since the work is already done.
func (res *reservation) meter(w http.ResponseWriter) http.ResponseWriter {
	return httpsnoop.Wrap(w, httpsnoop.Hooks{Write: func(write httpsnoop.WriteFunc) httpsnoop.WriteFunc {
		return func(response []byte) (int, error) {
			res.budget.add(res.machine, int64(len(response)))
			defer res.budget.add(res.machine, -int64(len(response)))
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // If it fails, so does the write.
			return write(response)
		}
	}})
}
