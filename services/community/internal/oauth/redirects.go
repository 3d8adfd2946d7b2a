package oauth

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
)

// browserSchemes are those that a browser handles by itself. Any other opens an application, as Cursor's does.
var browserSchemes = []string{"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss"}

// parseRedirect refuses a URI to which a code must not be sent. The error continues the URI's name.
func parseRedirect(uri string) (*url.URL, error) {
	u, err := url.Parse(uri)
	switch {
	case err != nil || !u.IsAbs() || !isPlainASCII(uri) || u.Opaque != "":
		return nil, errors.New("must be an absolute URL in ASCII")
	case u.User != nil || strings.Contains(uri, "#"):
		return nil, errors.New("must have no user name and no fragment")
	case isWeb(u) && (u.Hostname() == "" || !isPlainASCII(u.Host)):
		return nil, errors.New("must have a host in ASCII")
	case u.Scheme == "http" && !links.IsLoopback(u), slices.Contains(browserSchemes, u.Scheme):
		return nil, errors.New("must use https, or http on loopback, or an application's own scheme")
	default:
		return u, nil
	}
}

// isPlainASCII rules out the characters that a browser reads differently from Go, or that make one host look like another.
func isPlainASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' })
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// redirect returns the URI that the request asks for, if the client has registered it.
func (c client) redirect(requested string) (string, *url.URL, error) {
	if requested == "" && len(c.redirectURIs) == 1 {
		requested = c.redirectURIs[0]
	}
	u, err := parseRedirect(requested)
	if err != nil || !slices.ContainsFunc(c.redirectURIs, func(registered string) bool { return matches(registered, requested, u) }) {
		return "", nil, apierr.OAuth("invalid_request",
			"This link's redirect_uri is not one that its client registered, so nothing was sent there.")
	}
	return requested, u, nil
}

// matches compares exactly, except for the port on loopback, which a client picks when it starts.
func matches(registered, requested string, u *url.URL) bool {
	if u.Scheme != "http" {
		return registered == requested
	}
	other, err := url.Parse(registered)
	return err == nil && other.Scheme == "http" && other.Hostname() == u.Hostname() && other.RequestURI() == u.RequestURI()
}

// destination says where a redirect leads, for the person who consents.
func destination(u *url.URL) (host string, isLocal bool) {
	if isWeb(u) {
		return u.Host, links.IsLoopback(u)
	}
	return u.Scheme + "://" + u.Host, true
}
