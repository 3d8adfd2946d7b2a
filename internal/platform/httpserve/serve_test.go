package httpserve_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// watchedListener says when it has been closed, which is the first step of draining.
type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestServeFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	tcp, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener := watchedListener{tcp, make(chan struct{})}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error, 1)
	go func() {
		served <- httpserve.Serve(ctx, slog.New(slog.DiscardHandler), listener, http.HandlerFunc(func(
			w http.ResponseWriter, r *http.Request,
		) {
			stop()
			<-listener.closed
			assert.NoError(t, r.Context().Err())
			_, _ = io.WriteString(w, "finished")
		}))
	}()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+tcp.Addr().String(), nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, "finished", string(body))
	assert.NoError(t, <-served)
}
