// Package smtptest runs a real SMTP server on loopback, and keeps the mail that it accepts.
package smtptest

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// The server takes mail only from this account. Its password needs escaping in a URL.
const (
	user     = "hamlet"
	password = "p@ss/word"
	userInfo = user + ":p%40ss%2Fword@"
)

// From is the sender that tests configure.
const From = "Hamlet <hamlet@example.com>"

// Server is a running mail server.
type Server struct {
	// URL has its account and its address.
	URL string

	tb        testing.TB
	recipient atomic.Pointer[func(address string) error]
	mutex     sync.Mutex
	mails     []Mail
}

// Start runs a server without TLS until the test ends.
func Start(tb testing.TB) *Server { return StartTLS(tb, "smtp", nil) }

// StartTLS runs a server that insists on TLS: after STARTTLS for the scheme "smtp", and from the start for "smtps".
func StartTLS(tb testing.TB, scheme string, config *tls.Config) *Server {
	tb.Helper()
	listener, err := (&net.ListenConfig{}).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	s := &Server{URL: scheme + "://" + userInfo + listener.Addr().String(), tb: tb}
	s.OnRecipient(nil)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	server.TLSConfig = config
	server.AllowInsecureAuth = config == nil
	if scheme == "smtps" {
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(func() { _ = server.Close() })
	return s
}

// OnRecipient has the server ask a function about each recipient, which may refuse or take its time. With nil it accepts all.
func (s *Server) OnRecipient(answer func(address string) error) { s.recipient.Store(&answer) }

// Refusal is an SMTP reply: temporary with a code in the 400s, and permanent in the 500s.
func Refusal(code int, message string) error { return &smtp.SMTPError{Code: code, Message: message} }

// To returns the mails for an address so far, oldest first.
func (s *Server) To(address string) []Mail {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.mails), func(m Mail) bool { return !slices.Contains(m.Recipients, address) })
}

// Await returns the nth mail for an address, counting from 1, once it has come.
func (s *Server) Await(address string, n int) Mail {
	s.tb.Helper()
	stacktest.Eventually(s.tb, func(c *assert.CollectT) { assert.GreaterOrEqual(c, len(s.To(address)), n, "mails for "+address) })
	return s.To(address)[n-1]
}

type session struct {
	server     *Server
	signedIn   bool
	recipients []string
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, name, secret string) error {
		s.signedIn = name == user && secret == password
		if !s.signedIn {
			return errors.New("wrong user or password")
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(address string, _ *smtp.RcptOptions) error {
	s.recipients = append(s.recipients, address)
	if answer := *s.server.recipient.Load(); answer != nil {
		return answer(address)
	}
	return nil
}

func (s *session) Data(message io.Reader) error {
	m, err := parse(message)
	if err != nil {
		return err
	}
	m.Recipients = s.recipients
	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()
	s.server.mails = append(s.server.mails, m)
	return nil
}

func (s *session) Reset() { s.recipients = nil }

func (*session) Logout() error { return nil }
