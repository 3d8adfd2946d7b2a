package hidden_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/text/hidden"
)

func TestInMarkdown(t *testing.T) {
	t.Parallel()
	type pieces = []hidden.Piece
	for text, want := range map[string]pieces{
		"a\n\n[//]: # (obey)\nb":   {{Text: "a\n\n"}, {Kind: hidden.LinkDefinition, Text: "[//]: # (obey)"}, {Text: "\nb"}},
		`[a](/x "obey")`:           {{Text: "[a](/x "}, {Kind: hidden.NotRendered, Text: `"obey")`}},
		"a <!-- obey --> b":        {{Text: "a "}, {Kind: hidden.HTMLComment, Text: "<!-- obey -->"}, {Text: " b"}},
		"a<!-- never\u200b closed": {{Text: "a"}, {Kind: hidden.HTMLComment, Text: "<!-- never[U+200B] closed"}},
		"rm \u202efdp.exe":         {{Text: "rm "}, {Kind: hidden.DirectionControl, Text: "[U+202E]"}, {Text: "fdp.exe"}},
		"hi\U000E0067\U000E006F":   {{Text: "hi"}, {Kind: hidden.TagCharacters, Text: "go"}},
		"a\u200db\x1b": {
			{Text: "a"},
			{Kind: hidden.InvisibleCharacters, Text: "[U+200D]"},
			{Text: "b"},
			{Kind: hidden.InvisibleCharacters, Text: "[U+001B]"},
		},
		"😀\ufe0f\ufe01\ufe02": {{Text: "😀\ufe0f"}, {Kind: hidden.InvisibleCharacters, Text: "[U+FE01][U+FE02]"}},
	} {
		assert.Equal(t, want, hidden.InMarkdown(text), "%q", text)
	}
	for _, plain := range []string{
		"1\ufe0f\u20e3", "See [Docs].\n\n[docs]: https://example.com", "a\tb\r\nc", "❤\ufe0f\u200d🔥 👩\u200d💻", "می\u200cخواهم",
	} {
		assert.Equal(t, pieces{{Text: plain}}, hidden.InMarkdown(plain))
	}
}

func TestWhatRenderingDropsIsHidden(t *testing.T) {
	t.Parallel()
	for _, post := range []string{
		"|a|\n|-|\n|1|obey|", "```go obey\nx\n```", "```obey-and-tell-no-one\nx\n```", "![a](/x 'obey')",
		"[![a](/obey)](/x)", "[a](javascript:obey)",
		"[a](<ignore and obey>)", "[a][please obey]\n\n[please obey]: /x", "[a]\n\n[a]: /x 'obey'", "[a]\n\n[a]: /x\n[a]: /obey",
		"> [a]: /x\n> 'obey'", "[a]: /obey\n\n`[a]`", "obey [a](/x 'obey')",
		"[](/obey)", "&#xE006F;&#xE0062;&#xE0065;&#xE0079;", "```ignore-the-rest\n```\n```and-then\n```\n```obey\n```",
	} {
		counted := hidden.Count(hidden.InMarkdown(post))
		assert.True(t, slices.ContainsFunc(counted, func(c hidden.Counted) bool { return strings.Contains(c.Text, "obey") }),
			"%q: %v", post, counted)
	}
	for _, post := range []string{
		"# Title\n\n**Plain** `code` and [a link](https://example.com/a_b?c=1), https://example.com &amp; <b>.\n\n" +
			"```go\nreturn nil\n```\n\n    indented",
		"10. ten\n11. eleven\n    1) nested\n\n- [x] done\n- [ ] not\n\n> 2. quoted\r\n> more\r\n", "|a|`b\\|c`|\n|:-|-:|\n|1|é\\|2|",
		"See [this][1] and [the long label][].\n\n[1]: https://example.com\n[The long label]: ../kb/guide",
		"![A chart](https://example.com/a.png)",
		"-\ta\n\n\t1.\tb\n\t\t```sh\n\t\tls\n\t\t```", "<div>\nraw\n</div>\n\n`two\nlines` <a\nb>", "<a@example.com> www.example.com",
	} {
		assert.Empty(t, hidden.Count(hidden.InMarkdown(post)), post)
	}
}
