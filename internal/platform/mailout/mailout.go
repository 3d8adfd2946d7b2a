// Package mailout hands mail to an SMTP server, or writes it to a folder.
package mailout

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/hamlet/hamlet/internal/api/links"
)

// Timeout is the longest that setting up a connection may take, and the longest that sending one message may.
const Timeout = 20 * time.Second

// Config says where mail goes.
type Config struct {
	URL    string `env:"HAMLET_SMTP_URL" format:"smtp" needs:"HAMLET_MAIL_FROM" doc:"The mail server: smtp:// for STARTTLS, or smtps://, with any user and password. Without it, no mail is sent."`
	From   string `env:"HAMLET_MAIL_FROM" format:"mailbox" doc:"The sender, such as Hamlet <hamlet@example.com>"`
	Folder string `env:"HAMLET_MAIL_FOLDER" needs:"HAMLET_MAIL_FROM" doc:"For trying mail without a server: a folder to write it to. hamlet dev sets it."`
}

// Enabled reports whether mail goes anywhere.
func (c Config) Enabled() bool { return c.URL != "" || c.Folder != "" }

// Message is a mail to one recipient.
type Message struct {
	// ID stays the same when a message is sent again, so that its recipient's program can drop the copy.
	ID, To, Subject, Text, HTML string
	// UnsubscribeURL, if set, takes a one-click POST (RFC 8058).
	UnsubscribeURL string
}

// Session sends messages one after another, over one connection for as long as that works.
type Session struct {
	Config
	client *mail.Client
	hangUp context.CancelFunc
}

// Send connects if it must. Ending ctx ends the connection.
func (s *Session) Send(ctx context.Context, m Message) error {
	message, err := s.build(m)
	if err != nil {
		return err
	}
	if s.URL == "" {
		return s.write(m.ID, message)
	}
	if s.client == nil {
		if err := s.connect(ctx); err != nil {
			return fmt.Errorf("connect to the mail server: %w", err)
		}
	}
	err = s.client.Send(message)
	if err != nil {
		s.hangUp()
		s.client = nil
	}
	if message.IsDelivered() {
		return nil
	}
	return err
}

// Close ends any connection.
func (s *Session) Close() {
	if s.client != nil {
		_ = s.client.Close() // Every message has had its answer.
		s.hangUp()
	}
}

// IsBounce reports whether the server refused the recipient for good. Servers refuse a wrong sender or a missing sign-in
// at the same step, with other codes or with the status 5.7.x, and those fail every mail.
func IsBounce(err error) bool {
	failure, ok := errors.AsType[*mail.SendError](err)
	return ok && failure.Reason == mail.ErrSMTPRcptTo && slices.Contains([]int{550, 551, 553}, failure.ErrorCode()) &&
		!strings.HasPrefix(failure.EnhancedStatusCode(), "5.7.")
}

func (s *Session) build(m Message) (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if s.URL == "" {
		message.SetEncoding(mail.NoEncoding) // This keeps links whole for someone who reads the file.
	}
	if err := errors.Join(message.From(s.From), message.To(m.To)); err != nil {
		return nil, fmt.Errorf("address the mail: %w", err)
	}
	_, domain, _ := strings.Cut(message.GetFrom()[0].Address, "@")
	message.SetMessageIDWithValue(m.ID + "@" + domain)
	// A mail program would decode what looks like an encoded word, and a line break would start another header.
	message.Subject(strings.ReplaceAll(strings.Join(strings.Fields(m.Subject), " "), "=?", "= ?"))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	if m.UnsubscribeURL != "" {
		message.SetGenHeaderPreformatted(mail.HeaderListUnsubscribe, "<"+m.UnsubscribeURL+">")
		message.SetListUnsubscribePost()
	}
	message.SetBodyString(mail.TypeTextPlain, m.Text)
	message.AddAlternativeString(mail.TypeTextHTML, m.HTML)
	return message, nil
}

func (s *Session) write(id string, message *mail.Msg) error {
	if err := os.MkdirAll(s.Folder, 0o700); err != nil {
		return err
	}
	return message.WriteToFile(filepath.Join(s.Folder, time.Now().UTC().Format("20060102-150405-")+id+".eml"))
}

func (s *Session) connect(ctx context.Context) error {
	server, err := url.Parse(s.URL)
	if err != nil {
		return errors.New("its URL is not valid") // The error would quote the password.
	}
	lifetime, hangUp := context.WithCancel(ctx)
	client, err := mail.NewClient(server.Hostname(), options(lifetime, server)...)
	if err == nil {
		err = client.DialWithContext(ctx)
	}
	if err != nil {
		hangUp()
		return err
	}
	s.client, s.hangUp = client, hangUp
	return nil
}

func options(lifetime context.Context, server *url.URL) []mail.Option {
	port, _ := strconv.Atoi(server.Port())
	implicitTLS := server.Scheme == "smtps"
	policy, auth := mail.TLSMandatory, mail.SMTPAuthAutoDiscover
	switch {
	case implicitTLS: // The library does not know that the dialer has encrypted the connection.
		policy, auth, port = mail.NoTLS, mail.SMTPAuthPlainNoEnc, cmp.Or(port, 465)
	case links.IsLoopback(server):
		policy, auth = mail.TLSOpportunistic, mail.SMTPAuthPlainNoEnc
	}
	// The library's own dialer would leave a connection open after a failed handshake, and during a shutdown.
	dial := func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		if implicitTLS {
			conn, err = (&tls.Dialer{}).DialContext(ctx, network, address)
		} else {
			conn, err = (&net.Dialer{}).DialContext(ctx, network, address)
		}
		if err == nil {
			context.AfterFunc(lifetime, func() { _ = conn.Close() })
		}
		return conn, err
	}
	chosen := []mail.Option{
		mail.WithTLSPolicy(policy), mail.WithPort(cmp.Or(port, 587)), mail.WithTimeout(Timeout), mail.WithDialContextFunc(dial),
	}
	if server.User == nil {
		return chosen
	}
	password, _ := server.User.Password()
	return append(chosen, mail.WithSMTPAuth(auth), mail.WithUsername(server.User.Username()), mail.WithPassword(password))
}
