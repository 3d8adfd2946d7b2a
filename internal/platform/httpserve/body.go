package httpserve

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
)

// ReadBody returns the body of a request that has come through [Middleware], or refuses one of more than limit bytes.
func ReadBody(r *http.Request, limit int64) (body []byte, err error) {
	if r.ContentLength <= limit {
		reserved, _ := r.Context().Value(reservationKey{}).(*reservation)
		body, err = io.ReadAll(io.TeeReader(io.LimitReader(r.Body, limit+1), reserved))
	}
	switch {
	case errors.Is(err, apierr.Overloaded):
		discardBody(r)
		return nil, err
	case err != nil:
		return nil, apierr.New(apierr.InvalidRequest, "The request's body did not arrive whole.")
	case max(r.ContentLength, int64(len(body))) > limit:
		discardBody(r)
		return nil, apierr.New(apierr.InvalidRequest, "The request's body is larger than the limit of %d MiB.", limit>>20)
	default:
		return body, nil
	}
}

// discardBody must precede an error response. Many clients read nothing until they have sent the whole body,
// and would otherwise see only a broken connection.
func discardBody(r *http.Request) { _, _ = io.CopyN(io.Discard, r.Body, 64<<20) }

// LimitBody buffers each request's body, and rejects one that is incomplete or larger than [input.MaxBytes].
func LimitBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := ReadBody(r, input.MaxBytes)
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
