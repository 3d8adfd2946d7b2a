package markdown_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/markdown"
)

// In these texts, ´ stands for a backtick.
func TestDialects(t *testing.T) {
	t.Parallel()
	root := files{
		"src/pump.py": "one\n# --8<-- [start:two]\ntwo\n# --8<-- [end:two]\nthree\n", "hugo.toml": "[params]\nversion = \"v3\"",
		"docs/guide/filters.md": "text", "docs/Valve sizes.md": "text", "docs/_shared.mdx": "Shared *text*.", "docs/02-ops/01-backup.md": "text",
	}.saveIn(t, repository(t, "git@github.com:acme/pumps.git"))
	slugs := map[string]string{"guide/filters.md": "filters", "Valve sizes.md": "valves", "02-ops/01-backup.md": "backup"}
	for text, want := range map[string]string{
		"!!! warning \"Hot parts\"\n\n    See [it](../filters/).\n\n    ´´´ sh title=\"a.sh\"\n    !!! x\n    ´´´\nAfter": "> **Warning: Hot parts**\n>\n" +
			"> See [it](../kb/filters).\n>\n> ´a.sh´\n> \n> ´´´sh\n> !!! x\n> ´´´\n\nAfter",
		"1. Step\n\n    === \"Linux\"\n\n        Run.":     "1. Step\n\n    **Linux**\n\n    Run.",
		":::tip[Quick]\nOne\n::::note\nTwo\n::::\n:::":     "> **Tip: Quick**\n>\n> One\n>\n> > **Note**\n> >\n> > Two",
		"/// tip\nOne\n///":                                "> **Tip**\n>\n> One",
		"> [!NOTE]\n> One":                                 "> **Note**\n>\n> One",
		"{{% alert color=\"warning\" %}}One{{% /alert %}}": "> **Warning**\n>\n> One",

		"import Tabs from '@theme/Tabs';\nimport Shared from '../_shared.mdx';\n\n<Tabs>\n  <TabItem value=\"a\" label=\"Mac\">\n" +
			"    Brew {/* hidden */}it.\n  </TabItem>\n</Tabs>\n\n<Shared />": "**Mac**\n\nBrew it.\n\nShared *text*.",
		"<div align=\"center\">\n  <a href=\"https://example.com\"><img src=\"https://example.com/a.svg\" alt=\"A\"></a>\n</div>": "" +
			"[![A](https://example.com/a.svg)](https://example.com)",
		"<table>\n<tr><th>a</th></tr>\n<tr><td>´b´</td></tr>\n</table>": "| a |\n|---|\n| ´b´ |",

		"[[Valve sizes]], [[filters#Big ones|these]]%%private%%":                        "[Valve sizes](../kb/valves), [these](../kb/filters#big-ones)",
		"[a]({{< relref \"filters#x\" >}}) {{< param version >}} [b](/docs/ops/backup)": "[a](../kb/filters#x) v3 [b](../kb/backup)",
		"Intro\n\n## Sizes { #dims }\n:material-check: [a](filters.md){ .md-button }":   "Intro\n\n## Sizes {#dims}\n[a](../kb/filters)",
		"[a](../../src/pump.py#L2)": "[a](https://github.com/acme/pumps/blob/HEAD/src/pump.py#L2)",

		"!!! tip Some title\n    One":                                                      "> **Tip: Some title**\n>\n> One",
		"!!! note \"A\" inline end\n    One":                                               "> **Note: A**\n>\n> One",
		"One\n\n<a name=\"old\"></a>\n## New\n<div hidden>a</div>{# b #}":                  "One\n\n## New {#old}",
		"<table><tr><th>a</th></tr><tr><td>**[b](filters.md)**</td></tr></table>":          "| a |\n|---|\n| **[b](../kb/filters)** |",
		"<table>\n<tr>\n<td>a</td>\n<td>\n\n´´´\nb\n´´´\n\n</td>\n</tr>\n</table>":         "a\n\n´´´\nb\n´´´",
		"import Card from 'x';\n\n<Card title=\"A\" description=\"B\" href=\"filters\" />": "**[A](../kb/filters)**\n\nB",
		"Open a <script> with $(a){n=2}$.\n\nClose </script>.":                             "",
		"´´´toml\n[[filters]]\n´´´\nA %% and b %% ^[c d]":                                  "",

		"{* ../../src/pump.py ln[1] hl[1] *}":        "´´´py\none\ntwo\nthree\n´´´",
		"´´´python\n--8<-- \"src/pump.py:two\"\n´´´": "´´´python\ntwo\n´´´",
		"--8<-- \"src/pump.py:5:5\"":                 "´´´py\nthree\n´´´",

		"Run <name> with a[i][j], [[ -f x ]].\n\n    <div>[[Valve sizes]]</div>\n\n´<b x>{{< a >}}</b>´\n\n> Quoted\nlazily": "",
		"- a\n  ´´´\n  :::tip\n  :::\n  ´´´\n- b": "",
	} {
		text, want = strings.ReplaceAll(text, "´", "`"), strings.ReplaceAll(want, "´", "`")
		if want == "" {
			want = text
		}
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			results := read(t, files{"guide/start.md": saved}.saveIn(t, filepath.Join(root, "docs")), slugs)
			assert.Equal(t, want+"\n", results["guide/start.md"].content, text)
			assert.Contains(t, results["_shared.mdx"].problem, "partial")
		}
	}
}

func TestNothingPrivateIsIncluded(t *testing.T) {
	t.Parallel()
	outside := files{"outside.txt": "private"}.save(t)
	root := files{
		".gitignore": "local*\n", ".env": "private", "local.txt": "private", "docs/local.md": "private", "docs/.hidden/a.txt": "private",
		"docs/_drafts/a.md": "private",
		"docs/draft.md":     "---\ndraft: true\n---\nprivate", "docs/loop.md": "Again\n--8<-- \"loop.md\"\n--8<-- \"loop.md\"",
	}.saveIn(t, repository(t, "https://example.com/acme/pumps"))
	require.NoError(
		t, os.Rename(files{".gitignore": "own*", "own.txt": "private"}.saveIn(t, repository(t, "x")), filepath.Join(root, "docs/sub")),
	)
	links := map[string]string{"out.txt": filepath.Join(outside, "outside.txt"), "env.txt": "../.env", "page.md": ".hidden/a.txt"}
	for name, target := range links {
		require.NoError(t, os.Symlink(target, filepath.Join(root, "docs", name)))
	}
	var page strings.Builder
	for _, name := range []string{
		".env", "../.env", "local.txt", ".hidden/a.txt", "draft.md", "sub/own.txt", "_drafts/a.md",
		"out.txt", "env.txt", filepath.Join(outside, "outside.txt"),
		"../../" + filepath.Base(outside) + "/outside.txt",
	} {
		page.WriteString("--8<-- \"" + name + "\"\n")
	}
	results := read(t, files{"a.md": page.String()}.saveIn(t, filepath.Join(root, "docs")), nil)
	assert.Equal(t, page.String(), results["a.md"].content)
	assert.Contains(t, results["loop.md"].content, "Again\nAgain")
	for name, result := range results {
		assert.NotContains(t, result.content, "private", name)
	}
}

func TestImagesWarningsAndADryRun(t *testing.T) {
	t.Parallel()
	f := start(t)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	dir := files{"img/a b.png": picture.String(), "pumps.md": "![A](img/a%20b.png) [v](values.yaml) {{< gauge >}}"}.save(t)

	f.dryRun = true
	assert.Equal(t, importer.Counts{Imported: 1}, f.run(dir, markdown.Options{}))
	assert.Zero(t, f.Count("SELECT (SELECT count(*) FROM community.articles) + (SELECT count(*) FROM community.attachments)"))

	f.dryRun = false
	report, err := f.try(dir, markdown.Options{})
	require.NoError(t, err)
	assert.Contains(t, report.String(), `"pumps.md" ("values.yaml")`)
	assert.Contains(t, report.String(), `"pumps.md" ("{{< gauge >")`)
	assert.Equal(t, 1, f.Count(`SELECT count(*) FROM community.attachment_uses u JOIN community.articles r ON r.id = u.post_id
		WHERE r.content LIKE '![A](/api/v1/communities/acme/attachments/' || u.attachment_id || ')%'`))
	assert.Equal(t, importer.Counts{Unchanged: 1}, f.run(dir, markdown.Options{}))
}
