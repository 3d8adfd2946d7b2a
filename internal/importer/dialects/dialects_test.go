package dialects_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/importer/dialects"
)

type emptySite struct{}

func (emptySite) Include(_, _ string) (_, _ string, _ error) { return "", "", errors.New("is absent") }
func (emptySite) Find(_, _ string) string                    { return "" }
func (emptySite) Param(_, _ string) string                   { return "" }
func (emptySite) IsVault() bool                              { return false }

var marks = []string{
	"\n", "\n", "\n\n", "\n    ", " ", "\t", "\n> ", "\n- ", "`", "\n```\n", "\n:::tip\n", "\n:::\n", "\n!!! note\n", "\n=== \"a\"\n",
	"\n> [!NOTE]\n", "\n:   ", "<div>", "</div>", "<Tabs>", "</Tabs>", "<a href=\"x\">", "</a>", "<summary>", "</summary>", "<h2>", "</h2>",
	"<table><tr><td>", "</td></tr></table>", "<CodeBlock>", "</CodeBlock>", "{{% alert %}}", "{{% /alert %}}", "[[", "]]", "\uFDD01\uFDD2",
}

func TestNoMixOfMarksLosesAWord(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		count := 3 + random.IntN(12)
		for i := range count {
			fmt.Fprintf(&text, "%s%sword%d. ", marks[random.IntN(len(marks))], marks[random.IntN(len(marks))], i)
		}
		converted, _ := dialects.Convert(emptySite{}, []string{"a.md", "a.mdx"}[count%2], text.String())
		require.False(t, strings.ContainsAny(converted, "\uFDD0\uFDD1\uFDD2\uFDD3\uFDD4"), "%q gave %q", text.String(), converted)
		for i := range count {
			require.Contains(t, converted, fmt.Sprintf("word%d.", i), "in %q", text.String())
		}
	}
}
