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
	// Any requests may use this much.
	commonBytes = 60 << 20
	// Once that is used up, this much more is for machines that hold no more than modestBytes.
	// So a flood from a few machines leaves room for the others.
	reservedBytes = 20 << 20
	modestBytes   = 1 << 20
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
	// total is what all machines hold, and modest counts only the first modestBytes of each.
	total, modest int64
}

// add returns whether the machine is within the common budget, and within the reserved one.
func (b *budget) add(machine string, bytes int64) (inCommon, inReserve bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	own := b.byMachine[machine] + bytes
	b.total += bytes
	b.modest += min(own, modestBytes) - min(b.byMachine[machine], modestBytes)
	b.byMachine[machine] = own
	if own == 0 {
		delete(b.byMachine, machine)
	}
	return b.total <= commonBytes, own <= modestBytes && b.modest <= reservedBytes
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
	if inCommon, inReserve := res.budget.add(res.machine, bytes); !inCommon && !inReserve {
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
