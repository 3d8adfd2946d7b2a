package markdown

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
	"golang.org/x/text/unicode/norm"
)

// articlePath is relative, so that links outlive a change of address and a restore under another slug.
const articlePath = "../kb/"

// linker points links between files at the files' articles.
type linker struct {
	// slugs is by a file's id.
	slugs map[string]string
	// mount is the folder's path from the root of its repository, such as "/docs/".
	mount string
}

// rewrite returns a page's markdown with nothing changed but the destinations of those links.
func (l *linker) rewrite(p page, from string) string {
	var content strings.Builder
	var copied int
	for _, destination := range destinations(p.tree) {
		target, _, hasFragment := strings.Cut(destination.Value(p.body), "#")
		slug := l.resolve(from, target)
		if slug == "" {
			continue
		}
		at := destination.Index()
		content.Write(p.body[copied:at.Start])
		content.WriteString(articlePath + slug)
		copied = at.Stop
		if hasFragment {
			copied = at.Start + max(0, strings.LastIndexByte(destination.Str(p.body), '#'))
		}
	}
	content.Write(p.body[copied:])
	return content.String()
}

// destinations returns the links' destinations in source order. A reference link's destination is in its definition.
func destinations(tree ast.Node) (found []text.SingleLineValue) {
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering && link.Reference == nil {
			found = append(found, link.Destination)
		}
		if definition, ok := node.(*ast.LinkReferenceDefinition); ok && entering {
			found = append(found, definition.Destination)
		}
		return ast.WalkContinue, nil
	})
	found = slices.DeleteFunc(found, text.SingleLineValue.IsOwned)
	slices.SortFunc(found, func(a, b text.SingleLineValue) int { return cmp.Compare(a.Index().Start, b.Index().Start) })
	return found
}

// resolve returns the slug of the article to which a link in a file leads, or "".
func (l *linker) resolve(from, target string) string {
	target, _, _ = strings.Cut(target, "?")
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}
	target = norm.NFC.String(target)
	switch {
	case target == "" || strings.HasPrefix(target, "//"):
		return ""
	case path.IsAbs(target):
		// Code hosts start such a path at the repository, and site generators at the folder.
		return cmp.Or(l.find(path.Clean(target)), l.find(path.Join(l.mount, target)))
	}
	// A link that leads above the repository keeps its "..", and so finds nothing.
	return l.find("/" + path.Join(".", l.mount, path.Dir(from), target))
}

// find takes a path from the repository's root. It may lack its extension, or name a folder that has an index.
func (l *linker) find(target string) string {
	folder := strings.TrimSuffix(strings.TrimSuffix(target, "/."), "/")
	for _, candidate := range []string{target, target + ".md", folder + "/README.md", folder + "/index.md"} {
		name, inside := strings.CutPrefix(candidate, l.mount)
		if slug := l.slugs[idOf(name)]; inside && slug != "" {
			return slug
		}
	}
	return ""
}
