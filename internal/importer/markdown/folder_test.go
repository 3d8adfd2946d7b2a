package markdown_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/markdown"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// files are a folder's, by path.
type files map[string]string

func (f files) saveIn(t *testing.T, folder string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

func (f files) save(t *testing.T) string { return f.saveIn(t, t.TempDir()) }

// result is an article, or why a file is none.
type result struct{ title, content, problem string }

// read returns the results by id, or by label for what has none. The slugs are by id too.
func read(t *testing.T, dir string, slugs map[string]string) map[string]result {
	t.Helper()
	folder, err := markdown.Open(t.Context(), dir, markdown.Options{Source: "docs"})
	require.NoError(t, err)
	var known []*communityv1.ImportedArticle
	for id, slug := range slugs {
		known = append(known, &communityv1.ImportedArticle{Source: "docs", RecordId: strings.ToLower(id), Slug: slug})
	}
	require.NoError(t, folder.SetImportedArticles(known))
	results := map[string]result{}
	require.NoError(t, folder.Read(io.Discard, func(item importer.Item) error {
		if item.Problem != nil {
			results[strings.Trim(item.Label, `"`)] = result{problem: item.Problem.Error()}
		} else if article := item.Record.GetArticle(); article != nil {
			results[item.Record.GetId()] = result{title: article.GetTitle(), content: article.GetContent()}
		}
		return nil
	}))
	return results
}

func repository(t *testing.T, remote string) string {
	t.Helper()
	root := t.TempDir()
	for _, args := range [][]string{{"init"}, {"remote", "add", "origin", remote}} {
		output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", root}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return root
}

func TestTitles(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"---\ntitle: \"Pumps: a guide\"\n---\n# Heading":        "Pumps: a guide",
		"\n---\nTitle: 1.10\n...\ntext":                         "1.10",
		"---\ntitle: >\n  Two\n  lines\n---\ntext":              "Two lines",
		"---\ntitle: null\ntags: [a]\n---\n# Heading":           "Heading",
		"---\n---\n# Heading":                                   "Heading",
		"---\n# Between rules\n---\ntext":                       "Between rules",
		"```sh\n# a comment\n```\n## Second level\n# First":     "my page",
		"Intro.\n\n## Prerequisites":                            "my page",
		"## One\n\n## Two":                                      "my page",
		"Badges\n\n# Heading {#top}\n\n## Part":                 "Heading",
		"+++\ntitle = \"In TOML\"\n+++\ntext":                   "In TOML",
		"Under\nlined\n===":                                     "Under lined",
		"# ![badge](b.svg) *The* `Vec<T>` &amp; [C\\#](x.md) #": "The Vec<T> & C#",
		"No heading":                       "my page",
		"# Go":                             "my page",
		"# " + strings.Repeat("long ", 70): "my page",
	} {
		assert.Equal(t, want, read(t, files{"guide/my page.md": text}.save(t), nil)["guide/my page.md"].title, text)
	}
	assert.Equal(t, "ci.md", read(t, files{"ci.md": "# CI"}.save(t), nil)["ci.md"].title)
}

func TestLinks(t *testing.T) {
	t.Parallel()
	slugs := map[string]string{
		"README.md": "home", "guide/a.md": "a", "guide/café menu.md": "menu", "api/index.md": "api", "100%.md": "all",
	}
	docs := filepath.Join(repository(t, "https://example.com/acme/pumps"), "docs")
	for text, want := range map[string]string{
		`[x](a.md) [y](./a.md#Top "title") [z](A.MD?plain=1#é)`:      `[x](../kb/a) [y](../kb/a#Top "title") [z](../kb/a#é)`,
		"[x](caf%C3%A9%20menu.md) [y](cafe%CC%81%20menu.md#prix)":    "[x](../kb/menu) [y](../kb/menu#prix)",
		"[x](<café menu.md#le prix>) [y](../100%.md)":                "[x](<../kb/menu#le prix>) [y](../kb/all)",
		"[x](../README.md) [y](..) [z](../api/) [w](a)":              "[x](../kb/home) [y](../kb/home) [z](../kb/api) [w](../kb/a)",
		"[x](/guide/a.md) [y](/docs/guide/a.md) [z](../../docs/api)": "[x](../kb/a) [y](../kb/a) [z](../kb/api)",
		"[x][r] and [r]\n\n[r]: a.md#top 'title'":                    "[x][r] and [r]\n\n[r]: ../kb/a#top 'title'",
		"> - [![i](a.md)](\n>   a.md)\n>\n> [r]:\n> a.md":            "> - [![i](a.md)](\n>   ../kb/a)\n>\n> [r]:\n> ../kb/a",
		"-\t[y](a.md)\n\n| h |\n|-|\n| [x](a.md) |":                  "-\t[y](../kb/a)\n\n| h |\n|-|\n| [x](../kb/a) |",

		"`[x](a.md)`\n\n```\n[x](a.md)\n```\n\n    [x](a.md)\n\n\\[x](a.md)":                    "",
		"[x](https://example.com/guide/a.md) [y](//guide/a.md) [z](#top) [w]() [v](missing.md)": "",
		"[x](../../README.md) [y](../../../docs/README.md) [z](../../..)":                       "",
	} {
		if want == "" {
			want = text
		}
		assert.Equal(t, want+"\n", read(t, files{"guide/page.md": text}.saveIn(t, docs), slugs)["guide/page.md"].content)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const name, text = "café menu.md", "---\ntitle: Le café\n---\n\n# Prix\n\n[Café](<café menu.md#prix>)\n"
	want := map[string]result{name: {title: "Le café", content: "# Prix\n\n[Café](<../kb/menu#prix>)\n"}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for variant, saved := range map[string]files{
		"clean":           {name: text},
		"byte order mark": {name: "\ufeff" + text},
		"UTF-16":          {name: utf16},
		"CRLF":            {name: strings.ReplaceAll(text, "\n", "\r\n")},
		"no line end":     {name: strings.TrimSpace(text)},
		"capitals":        {"CAFÉ Menu.MD": text},
		"decomposed":      {norm.NFD.String(name): norm.NFD.String(text)},
		"clutter":         {name: text, ".git/a.md": text, "._" + name: "\x00", "node_modules/a/README.md": text},
	} {
		assert.Equal(t, want, read(t, saved.save(t), map[string]string{name: "menu"}), variant)
	}
}

func TestWhatIsSkippedSaysWhy(t *testing.T) {
	t.Parallel()
	dir := files{
		"good.MD": "text", "good.md": "text", "logo.pdf": "%PDF", "binary.md": "PK\x03\x04\x00", "latin.md": "caf\xe9",
		"empty.md": "---\ntitle: Empty\n---\n", "broken.md": "---\ntags: a\ntitle: a: b\n---\ntext", "huge.md": strings.Repeat("x", 2<<20),
	}.save(t)
	require.NoError(t, os.Symlink(filepath.Join(files{"private": "text"}.save(t), "private"), filepath.Join(dir, "outside.md")))
	require.NoError(t, os.Symlink("good.md", filepath.Join(dir, "inside.md")))
	require.NoError(t, os.Symlink(files{"page.md": "text"}.save(t), filepath.Join(dir, "shared")))
	results := read(t, dir, nil)
	for name, want := range map[string]string{
		"good.md": "the name of another file", "logo.pdf": "not a .md", "binary.md": "is not text", "latin.md": "UTF-8",
		"empty.md": "has no text", "broken.md": "line 3", "huge.md": "65,535", "outside.md": "a link out of the folder",
		"shared": "a link to a folder of markdown",
	} {
		assert.Contains(t, results[name].problem, want, name)
	}
	assert.Equal(t, "text\n", results["inside.md"].content)

	_, err := markdown.Open(t.Context(), files{"logo.png": "x"}.save(t), markdown.Options{Prune: true})
	assert.ErrorContains(t, err, "has no .md")
}

func TestEveryCheckoutOfAFolderIsOneSource(t *testing.T) {
	t.Parallel()
	source := func(root, folder string) string {
		opened, err := markdown.Open(t.Context(), files{"a.md": "text"}.saveIn(t, filepath.Join(root, folder)), markdown.Options{})
		require.NoError(t, err)
		return opened.Describe().Name
	}
	first := repository(t, "git@example.com:acme/pumps.git")
	want := source(first, "docs")
	for _, remote := range []string{"https://ci:token@example.com/Acme/pumps", "ssh://git@example.com:2222/acme/pumps.git/"} {
		assert.Equal(t, want, source(repository(t, remote), "docs"), remote)
	}
	assert.NotEqual(t, want, source(first, "api/docs"))
	assert.NotEqual(t, want, source(repository(t, "git@example.com:acme/valves.git"), "docs"))
	plain := t.TempDir()
	assert.NotEqual(t, source(plain, "pumps/docs"), source(plain, "valves/docs"))
}
