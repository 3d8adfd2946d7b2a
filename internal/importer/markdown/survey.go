package markdown

import (
	"io"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hamlet/hamlet/internal/importer/dialects"
)

// survey notes what pages say that bears on other pages.
func (f *Folder) survey() {
	f.isVault = findAbove(filepath.Join(f.checkout.root, f.checkout.folder), ".obsidian") != ""
	f.definitions = f.sharedLinks()
	for id, file := range f.byID {
		text, _ := readText(f.dir, file.path, io.Discard)
		declared, body, _ := splitFrontMatter(trimBlankLines(text))
		f.blank[id] = strings.TrimSpace(body) == ""
		for _, name := range []string{"slug", "id", "url", "permalink", "aliases"} {
			if declared[name] != "" {
				f.addresses[id] = append(f.addresses[id], declared[name])
			}
		}
		for _, name := range dialects.Imports(text) {
			f.imported[path.Base(idOf(name))] = true
		}
		// A vault that is in git often lacks its settings.
		for _, link := range wikiLink.FindAllStringSubmatch(text, 100) {
			f.isVault = f.isVault || link[1] != "" && len(f.byName[path.Base(routeOf(link[1]))]) > 0
		}
	}
}

// wikiLink matches code too, in order to skip it: TOML and shells have double brackets.
var wikiLink = regexp.MustCompile("(?s:```.*?```|~~~.*?~~~)|`[^`\n]*`|(?m:^(?: {4}|\t).*)|" + `\[\[(\pL[^\[\]|#\n]*)`)
