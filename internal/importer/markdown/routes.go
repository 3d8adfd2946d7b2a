package markdown

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// routes has each page's id under every path by which its site may link to it.
type routes map[string]string

var (
	pageEnding = regexp.MustCompile(`(?:(?:^|/)(?:_?index|readme))?(?:\.(?:mdx?|markdown|html))?/*$`)
	// Docusaurus orders pages and folders by a number, which is not part of their addresses.
	orderPrefix = regexp.MustCompile(`(^|/)\d+[-_.] *(\D)`)
)

// routeOf is a path without its extension, or its folder if it names an index.
func routeOf(name string) string {
	return path.Clean(pageEnding.ReplaceAllString(strings.ToLower(norm.NFC.String(name)), ""))
}

// add takes the pages' ids, and what their front matter says of their addresses. A file's own path comes before those.
func (r routes) add(ids []string, declared map[string][]string) {
	slices.Sort(ids)
	for _, id := range ids {
		r[id] = id
		r[routeOf(id)] = cmp.Or(r[routeOf(id)], id)
	}
	for _, id := range ids {
		unnumbered := orderPrefix.ReplaceAllString(id, "$1$2")
		for _, name := range append(declared[id], "/"+unnumbered) {
			if !path.IsAbs(name) {
				name = path.Join(path.Dir(unnumbered), name)
			}
			route := routeOf(strings.TrimPrefix(name, "/"))
			r[route] = cmp.Or(r[route], id)
		}
	}
}

// resolve returns the id of the page to which a link leads, or "". mount is the folder's path in its repository, such as "/docs/".
func (r routes) resolve(mount, from, target string) string {
	var candidates []string
	if path.IsAbs(target) {
		// Code hosts start such a path at the repository, and site generators at the folder or at a prefix of their own.
		target = path.Clean(target) + "/"
		for _, prefix := range []string{mount, "/", "/" + path.Base(mount) + "/", "/docs/"} {
			if _, below, found := strings.Cut(target, prefix); found {
				candidates = append(candidates, below)
			}
		}
	} else {
		// Many sites serve a page as a folder, from which its links then start.
		bases := []string{path.Dir(from), routeOf(from), "."}
		if strings.HasSuffix(target, "/") {
			bases[0], bases[1] = bases[1], bases[0]
		}
		for _, base := range bases {
			// A link that leads above the repository keeps its "..", and so finds nothing.
			if below, inside := strings.CutPrefix("/"+path.Join(".", mount, base, target)+"/", strings.TrimSuffix(mount, "/")+"/"); inside {
				candidates = append(candidates, below)
			}
			if idOf(target) != "" && strings.HasPrefix(target, ".") {
				break
			}
		}
	}
	for _, candidate := range candidates {
		if id := cmp.Or(r[idOf(path.Clean(candidate))], r[routeOf(candidate)]); id != "" {
			return id
		}
	}
	return ""
}
