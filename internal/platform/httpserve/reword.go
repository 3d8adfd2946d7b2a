package httpserve

import (
	"bytes"
	"io"
	"net"
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

// net/http answers a request that it cannot parse, such as one for /topics/100%, before any
// handler runs, and has no hook for it. It does so in one write of a fixed text, which the
// connection can swap for an error of our shape.
var rewordings = map[string]*apierr.Error{
	plainRefusal("400 Bad Request"): apierr.New(apierr.InvalidRequest,
		"The request is not valid HTTP. Check that its URL is percent-encoded: a %% by itself is written %%25."),
	plainRefusal("431 Request Header Fields Too Large"): apierr.New(apierr.InvalidRequest,
		"The request's URL and headers are larger than the limit of %d KiB.", maxHeaderBytes>>10),
}

func plainRefusal(status string) string {
	return "HTTP/1.1 " + status + "\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close\r\n\r\n" + status
}

type rewordingListener struct{ net.Listener }

func (l rewordingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return rewordingConn{tcp}, err
	}
	return conn, err
}

// rewordingConn embeds the concrete type because net/http looks for its CloseWrite.
type rewordingConn struct{ *net.TCPConn }

func (c rewordingConn) Write(p []byte) (int, error) {
	refusal, ok := rewordings[string(p)]
	if !ok {
		return c.TCPConn.Write(p)
	}
	reply := &lastReply{response: http.Response{ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{}, Close: true}}
	reply.Header().Set(origin.RequestIDHeader, origin.RequestID(""))
	apierr.WriteHTTP(reply, refusal)
	reply.response.Body, reply.response.ContentLength = io.NopCloser(reply), int64(reply.Len())
	return len(p), reply.response.Write(c.TCPConn)
}

// lastReply is an [http.ResponseWriter] for a connection that net/http has given up on.
type lastReply struct {
	bytes.Buffer
	response http.Response
}

func (r *lastReply) Header() http.Header    { return r.response.Header }
func (r *lastReply) WriteHeader(status int) { r.response.StatusCode = status }
