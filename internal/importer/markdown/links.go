package markdown

import (
	"errors"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/relink"
)

// articlePath is relative, so that links outlive a change of address and a restore under another slug.
const articlePath = "../kb/"

// linked is a page's text with its links pointed at articles, images and the repository.
type linked struct {
	content string
	// images has the path in the checkout of each image, by its UUID.
	images map[string]string
	dead   []string
}

func (f *Folder) link(body, from string) linked {
	l := linked{images: map[string]string{}}
	l.content = relink.Rewrite(body, func(address string, isImage bool) string {
		target, fragment, hasFragment := strings.Cut(strings.TrimPrefix(address, "pathname://"), "#")
		target, _, _ = strings.Cut(target, "?")
		first, _, _ := strings.Cut(target, "/")
		if target == "" || strings.HasPrefix(target, "//") || strings.ContainsAny(first, ":@") && first != "@site" || strings.HasPrefix(
			first, "www.",
		) {
			return ""
		}
		if decoded, err := url.PathUnescape(target); err == nil {
			target = decoded
		}
		if hasFragment {
			fragment = "#" + fragment
		}
		if byName := (site{f}).Find(from, target); f.isVault && byName != "" && !strings.Contains(target, "/") {
			target, _ = url.PathUnescape(byName)
		}
		if id := f.routes.resolve("/"+f.identity.prefix, from, target); id != "" && !isImage {
			if f.slugs[id] == "" { // It is about to be created.
				return ""
			}
			return articlePath + f.slugs[id] + fragment
		}
		found, err := f.checkout.locate(from, target, isImage)
		if err == nil && importer.IsImage(found) {
			if data, err := f.readImage(found); err == nil {
				id := importer.ImageID(data)
				l.images[id] = found
				return importer.ImageURL(id)
			}
		}
		if err == nil && f.identity.filesURL != "" {
			return f.identity.filesURL + (&url.URL{Path: found}).EscapedPath() + fragment
		}
		l.dead = append(l.dead, address)
		return ""
	})
	return l
}

func (f *Folder) readImage(name string) ([]byte, error) {
	root, err := os.OpenRoot(f.checkout.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New(path.Base(name) + " is not a plain file")
	}
	return importer.ReadImage(root.Open(name))
}
