package markdown

import (
	"cmp"
	"errors"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// site implements [dialects.Site].
type site struct{ *Folder }

func (s site) IsVault() bool { return s.isVault }

func (s site) Include(page, name string) (found, text string, err error) {
	if found, err = s.checkout.locate(page, name, true); err != nil {
		return "", "", err
	}
	if text, err = readText(s.checkout.root, found, io.Discard); err != nil {
		return "", "", err
	}
	found = relative(s.checkout.folder, found)
	if idOf(found) == "" {
		return found, text, nil
	}
	declared, body, err := splitFrontMatter(trimBlankLines(text))
	// Pages are marked as headless, excluded or named as partials so that they can be included.
	reason := cmp.Or(s.drafts[idOf(found)], declared.markedAsDraft(), inDraftFolder(found))
	if reason != "" && declared["headless"] == "" && reason != isPartial && reason != isExcluded {
		return "", "", errors.New(reason)
	}
	return found, body, err
}

// Find prefers the page's own folder, and then the shortest path.
func (s site) Find(page, name string) string {
	wanted := routeOf(strings.TrimPrefix(name, "/"))
	var best string
	for _, candidate := range s.byName[path.Base(wanted)] {
		route := routeOf(candidate)
		if route == routeOf(path.Join(path.Dir(page), name)) {
			best = candidate
			break
		}
		if strings.HasSuffix("/"+route, "/"+wanted) && (best == "" || len(candidate) < len(best)) {
			best = candidate
		}
	}
	if best == "" || name == "" {
		return ""
	}
	return (&url.URL{Path: relative(path.Dir(page), best)}).String()
}

func (s site) Param(page, name string) string {
	name = fieldPath("", name)
	own := s.frontMatter(page)
	value := cmp.Or(own[name], own["params."+name])
	for dir := page; value == "" && dir != "."; {
		dir = path.Dir(dir)
		section := s.frontMatter(path.Join(dir, "_index.md"))
		value = cmp.Or(section["cascade."+name], section["cascade.params."+name])
	}
	for _, config := range []string{"hugo.toml", "hugo.yaml", "config.toml", "config.yaml"} {
		if value != "" {
			break
		}
		fence := map[string]string{".toml": "+++\n", ".yaml": "---\n"}[path.Ext(config)]
		_, text, _ := s.Include(page, "/"+config)
		settings, _, _ := splitFrontMatter(fence + text + "\n" + fence)
		value = settings["params."+name]
	}
	return value
}

// relative takes two paths from the same folder.
func relative(fromDir, to string) string {
	between, _ := filepath.Rel(fromDir, to)
	return filepath.ToSlash(between)
}
