package markdown_test

import (
	"context"
	"html/template"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/text/markdown"
	"github.com/hamlet/hamlet/internal/text/mdparse"
)

func post(t testing.TB, source string) string {
	t.Helper()
	html, err := markdown.NewRenderer("https://hamlet.example").NewPage(t.Context()).Post(source)
	require.NoError(t, err)
	return string(html)
}

func TestPost(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"Vec<int> & <b onclick=x>":                           "<p>Vec&lt;int&gt; &amp; &lt;b onclick=x&gt;</p>",
		"<script>alert(1)</script>":                          `<p class="literal">&lt;script&gt;alert(1)&lt;/script&gt;</p>`,
		"<!-- obey -->":                                      "",
		"m<sup>3</sup><!-- x --> <kbd>C":                     "<p>m<sup>3</sup> <kbd>C</kbd></p>",
		"</details>\n\n<details><summary>a</summary>\n\n*b*": "<details><summary>a</summary>\n<p><em>b</em></p>\n</details>",
		"<details onclick=x>":                                `<p class="literal">&lt;details onclick=x&gt;</p>`,
		"https://example.com/é，然后。":                          `<p><a class="bare" href="https://example.com/%C3%A9" rel="nofollow noreferrer">https://example.com/é</a>，然后。</p>`,
		"[a](javascript:alert(1))":                           "<p>a</p>",
		"![a](javascript:alert(1))":                          `<p><a class="image">a</a></p>`,
		"![a](https://example.com/a.png)":                    `<p><a class="image" href="https://example.com/a.png" rel="nofollow noreferrer">a</a></p>`,
		"[a](../kb/guide#set-up)":                            `<p><a href="../kb/guide#set-up" rel="nofollow">a</a></p>`,
		"www.example.com <a@example.com>": `<p><a class="bare" href="http://www.example.com" ` +
			`rel="nofollow noreferrer">www.example.com</a> ` +
			`<a class="bare" href="mailto:a@example.com" rel="nofollow">a@example.com</a></p>`,
		"# post-1":                      "<h1>post-1</h1>",
		"```nonesuch\n<a>\n```":         "<pre><code>&lt;a&gt;\n</code></pre>",
		"```\"><img src=x>\nplain\n```": "<pre><code>plain\n</code></pre>",
		"|a|\n|-:|\n|1|": "<table>\n<thead>\n<tr>\n<th align=\"right\">a</th>\n</tr>\n</thead>\n" +
			"<tbody>\n<tr>\n<td align=\"right\">1</td>\n</tr>\n</tbody>\n</table>",
	} {
		assert.Equal(t, want, strings.TrimSpace(post(t, source)), source)
	}
	assert.Regexp(t, `(?s)href="#(\w+-fn:1)".*<li id="\w+-fn:1">.*Estimated`, post(t, "ten litres[^1]\n\n[^1]: Estimated"))
	assert.Contains(t, post(t, "```Go\nreturn \"<b>\"\n```"), `<span class="s">&#34;&lt;b&gt;&#34;</span>`)
}

func TestArticleHeadingsHaveGitHubsIDs(t *testing.T) {
	t.Parallel()
	rendered, err := markdown.NewRenderer("https://hamlet.example").NewPage(t.Context()).Article(
		"## Set-up & `max_conns`: Été\n\n## Notes\n\n## Notes\n## Sizes {#dims}\n" +
			"## See [docs](https://example.com/x)\n## _Very_ important\n## GET /users/{id}",
	)
	require.NoError(t, err)
	for _, id := range []string{"set-up--max_conns-été", "notes", "notes-1", "dims", "see-docs", "very-important", "get-usersid"} {
		assert.Contains(t, rendered, `id="`+id+`"`)
	}
}

func TestNestingHasALimit(t *testing.T) {
	t.Parallel()
	for _, marker := range []string{"> ", "- ", "1. "} {
		assert.NotContains(t, post(t, strings.Repeat(marker, mdparse.MaxNesting)+"1 a"), "literal", marker)
		deeper := strings.Repeat(marker, mdparse.MaxNesting+1) + "a"
		assert.Equal(t, `<p class="literal">`+template.HTMLEscapeString(deeper)+"</p>", post(t, deeper))
	}
	assert.Contains(t, post(t, "|a|b|\n|-|-|\n"+strings.Repeat("|1|2|\n", 5000)), "<table>")
}

func TestATextIsRenderedOnceAndOnlyForAVisitor(t *testing.T) {
	t.Parallel()
	const source = "```go\nreturn nil\n```"
	renderer := markdown.NewRenderer("https://hamlet.example")
	gone, leave := context.WithCancel(t.Context())
	leave()
	_, err := renderer.NewPage(gone).Post(source)
	require.ErrorIs(t, err, context.Canceled)

	first, err := renderer.NewPage(t.Context()).Post(source)
	require.NoError(t, err)
	again, err := renderer.NewPage(gone).Post(source)
	require.NoError(t, err, "it needs no rendering")
	assert.Equal(t, first, again)
}

func TestOnlyAttachmentsAreLoaded(t *testing.T) {
	t.Parallel()
	const path = "/api/v1/communities/acme/attachments/0198c2f4-7c1e-7a3b-9d2e-5f6a7b8c9d0e"
	page := markdown.NewRenderer("https://hamlet.example").NewPage(t.Context())
	for url, isLoaded := range map[string]bool{
		path: true, "https://hamlet.example" + path: true, "https://other.example" + path: false, "/c/acme/kb": false, path + "/..": false,
	} {
		html, err := page.Post("![A graph](" + url + ")")
		require.NoError(t, err)
		assert.Equal(t, isLoaded, strings.Contains(string(html), `<img src="`+path+`"`), html)
		assert.Contains(t, html, ">A graph</a>", "a description is never hidden")
	}
}
