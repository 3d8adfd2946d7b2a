package web

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"
	"unicode/utf8"
)

const noticeCookie = "hamlet_notice"

// notice says how the last form went.
type notice struct {
	Text string `json:"text"`
	// Failed is set if any of what was asked for did not happen.
	Failed bool `json:"failed"`
	// Form is the form's path, by which the page's script knows which draft to forget.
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

// notify leaves a notice for the page that follows a redirect. A browser drops a cookie of over 4 KB.
func (v *visit) notify(n notice) {
	const mostBytes = 2400
	for len(n.encode()) > mostBytes && n.Text != "" {
		n.Text = shorten(n.Text, utf8.RuneCountInString(n.Text)/2)
	}
	v.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString(n.encode()), time.Minute)
}

func (v *visit) takeNotice() {
	if value := v.site.cookie(v.r, noticeCookie); value != "" && v.Notice == (notice{}) {
		v.clearCookie(noticeCookie)
		// A damaged cookie is no notice.
		encoded, _ := base64.RawURLEncoding.DecodeString(value)
		_ = json.Unmarshal(encoded, &v.Notice)
	}
}

// shorten cuts a text to so many characters, and shows that it did.
func shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	if most == 0 {
		return ""
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}
