package httpserve_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/test/bufconn"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// serveOnFakeTime returns what sends the start of a request on a new connection, and waits until the server has done all it can.
func serveOnFakeTime(t *testing.T) (send func(string) net.Conn) {
	t.Helper()
	routes := http.NewServeMux()
	routes.Handle("/", httpserve.LimitBody(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	routes.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(append(make([]byte, 8<<20), "end"...)) })
	quiet, listener := slog.New(slog.DiscardHandler), bufconn.Listen(4<<10)
	front := httpserve.Middleware(telemetry.LogOnly(quiet), origin.REST, func(r *http.Request) string { return r.Host }, routes)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- httpserve.Serve(ctx, quiet, listener, front) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-served)
		time.Sleep(time.Minute) // Connections linger a little.
	})
	return func(request string) net.Conn {
		conn, err := listener.Dial()
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, request)
		require.NoError(t, err)
		synctest.Wait()
		return conn
	}
}

// rest is all that the server has sent. It fails the test unless the server has hung up.
func rest(t *testing.T, conn net.Conn) string {
	t.Helper()
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Second)))
	received, err := io.ReadAll(conn)
	require.NoError(t, err)
	return string(received)
}

// from has a request come from another machine, since these tests take the host for the client's address.
func from(machine int, request string) string {
	return strings.Replace(request, "Host: x", fmt.Sprint("Host: 192.0.2.", machine), 1)
}

const (
	lastRequest   = "GET / HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"
	startOfUpload = "POST / HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 1048576\r\n\r\n"
	largeRequest  = "GET /large HTTP/1.1\r\nHost: x\r\n\r\n"
)

func TestSlowAndIdleClientsAreCutOff(t *testing.T) {
	for name, client := range map[string]struct {
		sends string
		after time.Duration
		gets  string
	}{
		"silent":          {"", 10 * time.Second, "^$"},
		"half a header":   {"GET / HTTP/1.1\r\n", 10 * time.Second, "^$"},
		"half a body":     {startOfUpload + "{", time.Minute, "did not arrive whole"},
		"idle":            {"GET / HTTP/1.1\r\nHost: x\r\n\r\n", 2 * time.Minute, "200 OK"},
		"takes no answer": {largeRequest, time.Minute, "\x00$"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				conn := serveOnFakeTime(t)(client.sends)
				time.Sleep(client.after + time.Second)
				assert.Regexp(t, client.gets, rest(t, conn))
			})
		})
	}
}

func TestAFloodFromAFewMachinesShutsOutOnlyThoseUntilItEnds(t *testing.T) {
	for name, flood := range map[string]struct {
		request string
		count   int
	}{"of requests": {startOfUpload, 3000}, "of answers that nobody takes": {largeRequest, 10}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				send := serveOnFakeTime(t)
				for i := range flood.count {
					send(from(i%5, flood.request))
				}
				assert.Regexp(t, `(?s)429.*Retry-After: 1.*X-Request-Id.*"rate_limited"`, rest(t, send(from(1, lastRequest))))
				assert.Contains(t, rest(t, send(from(9, lastRequest))), "200 OK")
				time.Sleep(time.Minute + time.Second)
				assert.Contains(t, rest(t, send(from(1, lastRequest))), "200 OK")
			})
		})
	}
}

func TestAFloodFromManyMachinesSpendsTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := serveOnFakeTime(t)
		for i := range 2560 {
			send(from(i%200, startOfUpload))
		}
		assert.Contains(t, rest(t, send(lastRequest)), "rate_limited")
	})
}

func TestTheLongestIdleConnectionMakesRoomForANewOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := serveOnFakeTime(t)
		busy, oldest := send(startOfUpload), send("")
		for range 4094 {
			send("")
		}
		assert.Contains(t, rest(t, send(lastRequest)), "200 OK")
		assert.Empty(t, rest(t, oldest))
		_, err := busy.Write(make([]byte, 1<<20))
		require.NoError(t, err)
		assert.Contains(t, rest(t, busy), "200 OK")
	})
}

func TestRefusedRequestsThatNeverEndShutNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := serveOnFakeTime(t)
		for range 4096 {
			send(from(1, startOfUpload))
		}
		assert.Contains(t, rest(t, send(from(2, lastRequest))), "200 OK")
	})
}

func TestLargeBodiesLeaveRoomForSmallRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send, nearlyAll := serveOnFakeTime(t), startOfUpload+strings.Repeat(" ", 1<<20-1)
		for i := range 20 {
			send(from(i, nearlyAll))
		}
		assert.Contains(t, rest(t, send(nearlyAll+" ")), "rate_limited")
		assert.Contains(t, rest(t, send(lastRequest)), "200 OK")
	})
}
