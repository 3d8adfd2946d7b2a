package markdown_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/gateway/web/markdown"
)

func TestPost(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"Vec<int> & <b onclick=x>":        "<p>Vec&lt;int&gt; &amp; &lt;b onclick=x&gt;</p>",
		"<script>alert(1)</script>":       `<p class="literal">&lt;script&gt;alert(1)&lt;/script&gt;</p>`,
		"<!-- obey -->":                   `<p class="literal">&lt;!-- obey --&gt;</p>`,
		"[a](javascript:alert(1))":        "<p>a</p>",
		"![a](javascript:alert(1))":       `<p><a class="image">a</a></p>`,
		"![a](https://example.com/a.png)": `<p><a class="image" href="https://example.com/a.png" rel="nofollow noreferrer">a</a></p>`,
		"[a](../kb/guide#set-up)":         `<p><a href="../kb/guide#set-up" rel="nofollow">a</a></p>`,
		"# post-1":                        "<h1>post-1</h1>",
		"```nonesuch\n<a>\n```":           "<pre><code>&lt;a&gt;\n</code></pre>",
		"```\"><img src=x>\nplain\n```":   "<pre><code>plain\n</code></pre>",
		"|a|\n|-:|\n|1|":                  "<table>\n<thead>\n<tr>\n<th align=\"right\">a</th>\n</tr>\n</thead>\n<tbody>\n<tr>\n<td align=\"right\">1</td>\n</tr>\n</tbody>\n</table>",
	} {
		assert.Equal(t, want, strings.TrimSpace(string(markdown.Post(source))), source)
	}
	assert.Contains(t, markdown.Post("```Go\nreturn \"<b>\"\n```"), `<span class="s">&#34;&lt;b&gt;&#34;</span>`)
}

func TestArticleHeadingsHaveGitHubsIDs(t *testing.T) {
	t.Parallel()
	rendered := markdown.Article("## Set-up & `max_conns`: Été\n\n## Notes\n\n## Notes")
	for _, id := range []string{"set-up--max_conns-été", "notes", "notes-1"} {
		assert.Contains(t, rendered, `id="`+id+`"`)
	}
}

func TestOutputStaysInProportion(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		strings.Repeat("|a", 600) + "|\n" + strings.Repeat("|-", 600) + "|\n" + strings.Repeat("a\n", 600),
		"[a]: /" + strings.Repeat("x", 8000) + "\n\n" + strings.Repeat("[a] ", 2000),
		"[a]: /x '" + strings.Repeat("x", 8000) + "'\n\n" + strings.Repeat("[a] ", 2000),
	} {
		assert.Less(t, len(markdown.Post(source)), 2*len(source))
	}
	assert.Contains(t, markdown.Post("|a|b|\n|-|-|\n"+strings.Repeat("|1|2|\n", 5000)), "<table>")
}

func TestConceals(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]bool{
		"|a|\n|-|\n|1|obey|": true, "```go obey\nx\n```": true, `[see](/x "obey")`: true,
		"**Plain** text.\n\n```go\nreturn nil\n```": false,
	} {
		assert.Equal(t, want, markdown.Conceals(source), source)
	}
}
