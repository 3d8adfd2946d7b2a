package httpserve

import (
	"bytes"
	"io"
	"net/http"

	"github.com/hamlet/hamlet/internal/apierr"
)

// MaxBodyBytes is the limit on a request's body, unless its route has its own.
const MaxBodyBytes = 1 << 20

// Many clients read no answer until they have sent everything, and would see only a broken connection.
const maxDiscardedBytes = 16 << 20

// ReadBody returns a request's body, or refuses one of more than limit bytes.
func ReadBody(r *http.Request, limit int64) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
	if err != nil {
		return nil, apierr.New(apierr.InvalidRequest, "The request's body did not arrive whole.")
	}
	if int64(len(body)) > limit {
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscardedBytes)
		return nil, apierr.New(apierr.InvalidRequest, "The request's body is larger than the limit of %d MiB.", limit>>20)
	}
	return body, nil
}

// LimitBody passes on only requests whose body has arrived whole and is within [MaxBodyBytes].
func LimitBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := ReadBody(r, MaxBodyBytes)
		if err != nil {
			apierr.WriteHTTP(w, err)
			return
		}
		buffered := *r
		buffered.Body = io.NopCloser(bytes.NewReader(body))
		buffered.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		next.ServeHTTP(w, &buffered)
	})
}
