package web_test

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// visitor is a browser that runs no script, and never follows a redirect off the site.
type visitor struct {
	t      *testing.T
	site   *url.URL
	client *http.Client
	// header goes with every request.
	header http.Header
}

func newVisitor(t *testing.T, site string) visitor {
	t.Helper()
	address, err := url.Parse(site)
	require.NoError(t, err)
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return visitor{
		t:      t,
		site:   address,
		header: http.Header{},
		client: &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, via []*http.Request) error {
			require.Equal(t, address.Host, next.URL.Host, "redirected off the site")
			require.Less(t, len(via), 5, "redirected in a circle")
			return nil
		}},
	}
}

// screen is a page as it arrived, or a part of one.
type screen struct {
	visitor
	status int
	url    *url.URL
	header http.Header
	// redirect is the header of the last redirect on the way.
	redirect http.Header
	body     string
	root     *html.Node
}

func (v visitor) request(method, address string, form url.Values) screen {
	v.t.Helper()
	target, err := v.site.Parse(address)
	require.NoError(v.t, err)
	require.Equal(v.t, v.site.Host, target.Host, address)
	request, err := http.NewRequestWithContext(v.t.Context(), method, target.String(), strings.NewReader(form.Encode()))
	require.NoError(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	maps.Copy(request.Header, v.header)
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	s := screen{visitor: v, status: response.StatusCode, url: response.Request.URL, header: response.Header, body: string(body)}
	if redirect := response.Request.Response; redirect != nil {
		s.redirect = redirect.Header
	}
	s.root, err = html.Parse(strings.NewReader(s.body))
	require.NoError(v.t, err)
	return s
}

func (v visitor) get(address string) screen {
	v.t.Helper()
	return v.request(http.MethodGet, address, nil)
}

func (v visitor) open(address string) screen {
	v.t.Helper()
	return v.get(address).is(http.StatusOK)
}

func (s screen) is(status int) screen {
	s.t.Helper()
	require.Equal(s.t, status, s.status, "%s: %s", s.url, s.text())
	return s
}

func (s screen) text() string { return textOf(s.root) }

func (s screen) says(texts ...string) screen {
	s.t.Helper()
	for _, text := range texts {
		require.Contains(s.t, s.text(), text, s.url)
	}
	return s
}

func (s screen) omits(text string) screen {
	s.t.Helper()
	require.NotContains(s.t, s.text(), text, s.url)
	return s
}

// in narrows the page to the last element of this name that says the text.
func (s screen) in(tag, text string) screen {
	s.t.Helper()
	found := slices.DeleteFunc(elements(s.root, tag), func(n *html.Node) bool { return !strings.Contains(textOf(n), text) })
	require.NotEmpty(s.t, found, "no <%s> says %q at %s: %s", tag, text, s.url, s.text())
	s.root = found[len(found)-1]
	return s
}

func (s screen) follow(link string) screen {
	s.t.Helper()
	return s.open(s.resolve(attribute(s.in("a", link).root, "href")).String())
}

func (s screen) resolve(reference string) *url.URL {
	s.t.Helper()
	address, err := s.url.Parse(reference)
	require.NoError(s.t, err)
	return address
}

// typed is what to put in a form's controls, by name. For boxes, it is the values to tick, with spaces between them.
type typed map[string]string

// send presses a button, whose form must be accepted.
func (s screen) send(button string, values typed) screen {
	s.t.Helper()
	return s.press(button, values).is(http.StatusOK)
}

// press sends a button's form as a browser would. It can fill in only what the form offers.
func (s screen) press(button string, values typed) screen {
	s.t.Helper()
	pressed := s.in("button", button).root
	for _, other := range elements(s.root, "button") {
		if textOf(other) == button {
			pressed = other
		}
	}
	form := pressed
	for form.Data != "form" {
		form = form.Parent
	}
	sent, offered := url.Values{}, map[string]bool{}
	for _, control := range elements(form, "input", "textarea", "select", "button") {
		name, value := attribute(control, "name"), valueOf(control)
		wanted, changed := values[name]
		switch kind := cmp.Or(attribute(control, "type"), control.Data); {
		case name == "" || control.Data == "button" && control != pressed:
			continue
		case kind == "checkbox":
			offered[name] = true
			if changed && !slices.Contains(strings.Fields(wanted), value) || !changed && !hasAttribute(control, "checked") {
				continue
			}
		case changed && kind != "hidden":
			value, offered[name] = wanted, kind != "select" || slices.ContainsFunc(elements(control, "option"),
				func(option *html.Node) bool { return valueOf(option) == wanted })
		}
		sent.Add(name, strings.ReplaceAll(value, "\n", "\r\n"))
	}
	for name := range values {
		require.True(s.t, offered[name], "the form of %q does not offer that %s", button, name)
	}
	action := s.resolve(cmp.Or(attribute(pressed, "formaction"), attribute(form, "action")))
	if attribute(form, "method") == "post" {
		return s.request(http.MethodPost, action.String(), sent)
	}
	action.RawQuery = sent.Encode()
	return s.get(action.String())
}

// control is the last one of this name.
func (s screen) control(name string) *html.Node {
	s.t.Helper()
	found := slices.DeleteFunc(elements(s.root, "input", "textarea", "select"),
		func(n *html.Node) bool { return attribute(n, "name") != name })
	require.NotEmpty(s.t, found, "no control is named %s: %s", name, s.text())
	return found[len(found)-1]
}

// secret is the first thing that the page offers to copy.
func (s screen) secret() string {
	s.t.Helper()
	return textOf(elements(s.in("section", "not shown again").root, "code")[0])
}

func elements(root *html.Node, tags ...string) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && slices.Contains(tags, n.Data) {
			found = append(found, n)
		}
	}
	return found
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func valueOf(control *html.Node) string {
	switch {
	case control.Data == "select":
		options := elements(control, "option")
		return valueOf(options[max(0, slices.IndexFunc(options, func(option *html.Node) bool { return hasAttribute(option, "selected") }))])
	case hasAttribute(control, "value") || control.FirstChild == nil:
		return attribute(control, "value")
	default:
		return control.FirstChild.Data
	}
}
