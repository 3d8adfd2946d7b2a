package web

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"
	"unicode/utf8"
)

const noticeCookie = "hamlet_notice"

// notice is a flash message about the last form.
type notice struct {
	Text string `json:"text"`
	// Failed is set if any of what was asked for did not happen.
	Failed bool `json:"failed"`
	// Form is the form's path. drafts.js uses it to discard that form's saved draft.
	Form string `json:"form"`
}

func succeeded(format string, args ...any) notice { return notice{Text: fmt.Sprintf(format, args...)} }

func failed(format string, args ...any) notice {
	return notice{Text: fmt.Sprintf(format, args...), Failed: true}
}

func (n notice) encode() []byte {
	encoded, _ := json.Marshal(n) //nolint:errchkjson // Strings and a boolean cannot fail.
	return encoded
}

// notify stores a notice for the page after a redirect. It shortens the text, because browsers drop cookies over 4 KB.
func (v *visit) notify(n notice) {
	const maxBytes = 2400
	for len(n.encode()) > maxBytes && n.Text != "" {
		n.Text = shorten(n.Text, utf8.RuneCountInString(n.Text)/2)
	}
	v.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString(n.encode()), time.Minute)
}

func (v *visit) takeNotice() {
	if value := v.site.cookie(v.r, noticeCookie); value != "" && v.Notice == (notice{}) {
		v.clearCookie(noticeCookie)
		// A malformed cookie is ignored.
		encoded, _ := base64.RawURLEncoding.DecodeString(value)
		_ = json.Unmarshal(encoded, &v.Notice)
	}
}

// shorten truncates text to maxChars characters, ending in an ellipsis.
func shorten(text string, maxChars int) string {
	if utf8.RuneCountInString(text) <= maxChars {
		return text
	}
	if maxChars == 0 {
		return ""
	}
	return fmt.Sprintf("%.*s…", maxChars-1, text)
}
