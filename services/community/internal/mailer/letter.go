package mailer

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"strings"
	texttemplate "text/template"

	"github.com/hamlet/hamlet/internal/platform/mailout"
)

var (
	//go:embed letter.txt
	textSource string
	//go:embed letter.html
	htmlSource string

	asText = texttemplate.Must(texttemplate.New("").Parse(textSource))
	asHTML = htmltemplate.Must(htmltemplate.New("").Parse(htmlSource))
)

// letter is the content of any mail. Each of its fields is plain text.
type letter struct {
	ID, To, Subject             string
	Opening                     string
	Items                       []item
	Closing                     string
	SettingsURL, UnsubscribeURL string

	// undo, if set, withdraws the letter's link after a failure, so that retries leave none behind.
	undo func(context.Context) error
}

type item struct{ Lead, Title, URL string }

func (l *letter) send(ctx context.Context, session *mailout.Session) error {
	var text, html strings.Builder
	if err := errors.Join(asText.Execute(&text, l), asHTML.Execute(&html, l)); err != nil {
		return fmt.Errorf("render a mail: %w", err)
	}
	err := session.Send(ctx, mailout.Message{
		ID: l.ID, To: l.To, Subject: l.Subject, Text: text.String(), HTML: html.String(), UnsubscribeURL: l.UnsubscribeURL,
	})
	if err != nil && l.undo != nil {
		return errors.Join(err, l.undo(ctx))
	}
	return err
}
