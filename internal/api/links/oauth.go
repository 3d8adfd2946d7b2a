package links

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// IssuerPath is the path of the OAuth authorization server. It is not the root,
// since some clients that find metadata there start OAuth at every MCP address, and ignore their configured key.
const IssuerPath = "/oauth"

// AuthorizePath is the path of the consent page.
const AuthorizePath = IssuerPath + "/authorize"

// Issuer identifies the OAuth authorization server.
func (s Site) Issuer() string { return s.Path(IssuerPath) }

var oauthMCPPath = regexp.MustCompile(`^/c/([A-Za-z0-9-]{1,63})/mcp/oauth/?$`)

// CommunityOfResource reverses [Site.OAuthMCP]. It returns "" for any other URL.
func (s Site) CommunityOfResource(resource string) string {
	u, err := url.Parse(resource)
	if err != nil || u.User != nil || u.Fragment != "" || u.Scheme != s.url().Scheme || !s.HasHost(u.Host) {
		return ""
	}
	if match := oauthMCPPath.FindStringSubmatch(u.Path); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// AsTyped returns the site under the host that a client used, if that names it, and otherwise the site itself.
func (s Site) AsTyped(host string) Site {
	if !s.HasHost(host) {
		return s
	}
	return Site(s.url().Scheme + "://" + host)
}

// HasHost reports whether a host and port name this site. All names for loopback count as one, since people type them alike.
func (s Site) HasHost(host string) bool {
	own := s.url()
	other := &url.URL{Scheme: own.Scheme, Host: host}
	sameName := strings.EqualFold(own.Hostname(), other.Hostname()) || IsLoopback(own) && IsLoopback(other)
	return sameName && portOf(own) == portOf(other)
}

// IsLoopback reports whether the URL's host is the machine that opens it.
func IsLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

func portOf(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}

// url is empty for a site that the settings would have refused.
func (s Site) url() *url.URL {
	u, err := url.Parse(string(s))
	if err != nil {
		return &url.URL{}
	}
	return u
}
