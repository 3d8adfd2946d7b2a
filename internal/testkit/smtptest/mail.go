package smtptest

import (
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"regexp"
)

// Mail is a message as a mail program would show it.
type Mail struct {
	// Recipients are the envelope's.
	Recipients          []string
	Header              mail.Header
	Subject, Text, HTML string
}

var link = regexp.MustCompile(`https?://\S+`)

// Link is the first URL in the text.
func (m Mail) Link() string { return link.FindString(m.Text) }

// Token is the last segment of the first URL.
func (m Mail) Token() string { return path.Base(m.Link()) }

// parse takes only a message that has a text part and then an HTML one.
func parse(raw io.Reader) (m Mail, err error) {
	message, err := mail.ReadMessage(raw)
	if err != nil {
		return m, err
	}
	m.Header = message.Header
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
	if err != nil {
		return m, err
	}
	_, parameters, err := mime.ParseMediaType(m.Header.Get("Content-Type"))
	if err != nil {
		return m, err
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for _, into := range []*string{&m.Text, &m.HTML} {
		part, err := parts.NextPart()
		if err != nil {
			return m, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return m, err
		}
		*into = string(content)
	}
	return m, nil
}
