package mcpbridge

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
)

// hosts knows the names by which this installation is reached.
type hosts struct {
	public      string
	others      []string
	crossOrigin *http.CrossOriginProtection
}

func newHosts(site links.Site, config Config) (hosts, error) {
	public, err := url.Parse(string(site))
	if err != nil {
		return hosts{}, fmt.Errorf("public URL: %w", err)
	}
	h := hosts{public: hostname(public.Host), others: config.AllowedHosts, crossOrigin: http.NewCrossOriginProtection()}
	for _, origin := range append([]string{public.Scheme + "://" + public.Host}, config.AllowedOrigins...) {
		if err := h.crossOrigin.AddTrustedOrigin(origin); err != nil {
			return hosts{}, fmt.Errorf("allow the origin %s: %w", origin, err)
		}
	}
	return h, nil
}

// community returns the slug in a host such as {community}.<public host>.
func (h hosts) community(r *http.Request) (slug string, ok bool) {
	host := hostname(r.Host)
	slug, parent, _ := strings.Cut(host, ".")
	return slug, host != h.public && !slices.Contains(h.others, host) && (parent == h.public || parent == "localhost")
}

// guard stops another site from reaching a private installation through a visitor's browser, whether by a cross-origin request or by
// DNS rebinding.
func (h hosts) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !h.isAllowed(r):
			apierr.WriteHTTP(w, apierr.New(apierr.Forbidden,
				"MCP is not served under this host name. "+
					"Use the public URL, or add the name to HAMLET_MCP_ALLOWED_HOSTS. A proxy must pass the Host header on."))
		case h.crossOrigin.Check(r) != nil:
			apierr.WriteHTTP(w, apierr.New(apierr.Forbidden,
				"MCP does not take requests from another site's pages, unless HAMLET_MCP_ALLOWED_ORIGINS names it."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isAllowed accepts any IP address, because DNS rebinding needs a host name.
func (h hosts) isAllowed(r *http.Request) bool {
	host := hostname(r.Host)
	_, isCommunity := h.community(r)
	return isCommunity || host == h.public || host == "localhost" || slices.Contains(h.others, host) || net.ParseIP(host) != nil
}

func hostname(authority string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: authority}).Hostname()), ".")
}
