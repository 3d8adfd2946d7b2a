package stackexchange

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// The published archives unpack into folders that are named for their sites.
var siteFolder = regexp.MustCompile(
	`^([a-z0-9-]+\.)*((stackexchange|stackoverflow|serverfault|superuser|askubuntu|stackapps)\.com|mathoverflow\.net)$`)

// credit is the attribution for a dump's topics. The site is a URL, or empty if unknown.
type credit struct{ name, site, license string }

func newCredit(options Options, folder string) (credit, error) {
	c := credit{name: cmp.Or(options.Source, "Stack Exchange"), license: cmp.Or(options.License, DefaultLicense)}
	site := strings.TrimSpace(options.Site)
	if site == "" {
		site = siteFolder.FindString(strings.ToLower(filepath.Base(folder)))
	}
	if site == "" {
		return c, nil
	}
	if !strings.Contains(site, "://") {
		site = "https://" + site
	}
	u, err := url.Parse(site)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return c, fmt.Errorf("the site %q must be a host or an http or https URL, such as ai.stackexchange.com", options.Site)
	}
	c.name = strings.ToLower(u.Host)
	c.site = u.Scheme + "://" + c.name + strings.TrimRight(u.EscapedPath(), "/")
	return c, nil
}

func (c credit) attribute(question row) *communityv1.Attribution {
	attribution := &communityv1.Attribution{
		Name:    c.name,
		Id:      question.get("Id"),
		License: cmp.Or(question.get("ContentLicense"), c.license),
	}
	if c.site != "" {
		attribution.Url = c.site + "/questions/" + url.PathEscape(question.get("Id"))
	}
	return attribution
}
