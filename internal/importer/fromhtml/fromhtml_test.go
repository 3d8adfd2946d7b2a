package fromhtml

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarkdown(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ html, want string }{
		"code block": {
			"<pre class=\"lang-go\"><code>if a &lt; b &amp;&amp; *p_q {\n\n\n\tgo f()  \n}\n</code></pre>",
			"```go\nif a < b && *p_q {\n\n\n\tgo f()  \n}\n```",
		},
		"fence within code": {"<pre><code>```\nx\n```</code></pre>", "````\n```\nx\n```\n````"},
		"code in a quote": {
			"<blockquote><p>It says:</p>\n<pre><code>one\n\n  two\n</code></pre></blockquote>",
			"> It says:\n> \n> ```\n> one\n> \n>   two\n> ```",
		},
		"code in a quote in a list": {
			"<ol><li><blockquote><pre><code>one\ntwo</code></pre></blockquote></li></ol>",
			"1. > ```\n   > one\n   > two\n   > ```",
		},
		"inline code": {
			"<p><code>Vec&lt;int&gt;</code>, <code>a  = _b_</code>, <code>x`y</code></p>", "`Vec<int>`, `a  = _b_`, ``x`y``",
		},
		"identifiers":              {"<p>Set max_open_files and a__b, not _this_ one</p>", `Set max_open_files and a__b, not \_this_ one`},
		"comparisons":              {"<p>a &lt; b &amp;&amp; c -&gt; d, 1&lt;2</p>", "a < b && c -> d, 1<2"},
		"text that is like a tag":  {"<p>&lt;script&gt;x&lt;/script&gt; &lt;!-- y</p>", `\<script>x\</script> \<!-- y`},
		"text that is like quotes": {"<p>&gt; a prompt</p>", `\> a prompt`},
		"a spelt entity":           {"<p>Write &amp;lt; there</p>", "Write &amp;lt; there"},
		"powers":                   {"<p>2<sup>10</sup> of H<sub>2</sub>O</p>", "2<sup>10</sup> of H<sub>2</sub>O"},
		"relative link":            {`<a href="/questions/tagged/tls">tls</a>`, "[tls](https://qa.example.com/questions/tagged/tls)"},
		"a formula": {
			`<p>So $t_{max} = a*b \cdot c$ and $$x_1 * y_2 \\ z$$</p>`, `So $t_{max} = a*b \cdot c$ and $$x_1 * y_2 \\ z$$`,
		},
		"joined bold": {"<p><strong>Warning:</strong>unplug <b>it</b></p>", "<strong>Warning:</strong>unplug **it**"},
		"a pipe in a cell": {
			"<table><tr><th>a</th><th>b</th></tr><tr><td><code>ls | wc</code></td><td>x | y</td></tr></table>", "| a | b |\n|---|---|\n| `ls \\| wc` | x \\| y |",
		},
		"table": {
			"<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td><s>2</s></td></tr></table>", "| a | b |\n|---|---|\n| 1 | ~~2~~ |",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := New("https://qa.example.com").Convert(c.html)
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}
