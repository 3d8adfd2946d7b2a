package markdown_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/text/markdown"
)

var markup = []string{
	"\n", "\n", "\n\n", " ", "\t", "    ", "> ", "- ", "1. ", "- [x] ", "# ", "===", "*", "**", "_", "~~",
	"`", "```", "~~~", "\\", "&", ";",
	"[", "]", "![", "](", "](/", ")", "]: /", "[a]", "[a]: /", "][", " \"", "\"", " '", "(",
	"<", ">", "<!--", "-->", "<div>", "|", "\n|-|\n", "\\|", "<>", "http://", "data:", "@",
	"[^a]", "[^a]", "\n[^a]: ", "\n[^b]: ", "<details>", "</b>", "<sup>",
}

// Each word is too long to pass for a language or a label.
func TestEveryWordIsShownOrDropped(t *testing.T) {
	t.Parallel()
	random, title := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(` title="[^"]*"`)
	emptyLink := regexp.MustCompile(`>(\s|<br>)*</a>`)
	page := markdown.NewRenderer("https://hamlet.example").NewPage(t.Context())
	for range 20_000 {
		var source strings.Builder
		var words []string
		for i := range 3 + random.IntN(14) {
			source.WriteString(markup[random.IntN(len(markup))])
			if random.IntN(3) == 0 {
				words = append(words, fmt.Sprintf("averylongwordnumber%dx", i))
				source.WriteString(words[len(words)-1])
			}
		}
		html, err := page.Post(source.String())
		require.NoError(t, err)
		var dropped string
		for _, span := range markdown.Dropped(source.String()) {
			dropped += source.String()[span.Start:span.End]
		}
		for _, word := range words {
			shown := strings.Contains(title.ReplaceAllString(string(html), ""), word)
			if shown && emptyLink.MatchString(string(html)) {
				continue // The address of a link with no text is in the page, and still counts as dropped.
			}
			require.NotEqual(t, shown, strings.Contains(dropped, word), "%s in %q, rendered as %q", word, source.String(), html)
		}
	}
}
