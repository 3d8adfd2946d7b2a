package hidden_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/hidden"
)

func TestSplit(t *testing.T) {
	t.Parallel()
	type pieces = []hidden.Piece
	for text, want := range map[string]pieces{
		"a\n[//]: # (obey)\nb":     {{Text: "a\n"}, {Kind: hidden.LinkDefinition, Text: "[//]: # (obey)"}, {Text: "\nb"}},
		"a <!-- obey --> b":        {{Text: "a "}, {Kind: hidden.HTMLComment, Text: "<!-- obey -->"}, {Text: " b"}},
		"a<!-- never\u200b closed": {{Text: "a"}, {Kind: hidden.HTMLComment, Text: "<!-- never[U+200B] closed"}},
		"rm \u202efdp.exe":         {{Text: "rm "}, {Kind: hidden.DirectionControl, Text: "[U+202E]"}, {Text: "fdp.exe"}},
		"hi\U000E0067\U000E006F":   {{Text: "hi"}, {Kind: hidden.TagCharacters, Text: "go"}},
		"a\u200db\x1b":             {{Text: "a"}, {Kind: hidden.InvisibleCharacters, Text: "[U+200D]"}, {Text: "b"}, {Kind: hidden.InvisibleCharacters, Text: "[U+001B]"}},
		"😀\ufe0f\ufe01\ufe02":      {{Text: "😀\ufe0f"}, {Kind: hidden.InvisibleCharacters, Text: "[U+FE01][U+FE02]"}},
	} {
		assert.Equal(t, want, hidden.Split(text), "%q", text)
	}
	for _, plain := range []string{"1\ufe0f\u20e3", "See [Docs].\n\n[docs]: https://example.com", "a\tb\r\nc", "❤\ufe0f\u200d🔥 👩\u200d💻", "می\u200cخواهم"} {
		assert.Equal(t, pieces{{Text: plain}}, hidden.Split(plain))
	}
}
