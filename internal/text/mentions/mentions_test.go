package mentions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/text/mentions"
)

func TestIn(t *testing.T) {
	t.Parallel()
	for markdown, want := range map[string]string{
		"@Ada, and (@bo-2). Thanks @ada.":            "ada bo-2",
		"**@ada** cc\n@b_c @d.e\n\n- @f":             "ada b_c d.e f",
		"write to ada@example.com or a.@example.com": "",
		"https://example.com/@ada npm i @types/node": "",
		"`@ada`\n\n```\n@bo\n```\n\n    @cy":         "",
		"> @ada said so\n\n<!-- @bo -->":             "",
		"@josé @@ada":                                "",
	} {
		assert.Equal(t, want, strings.Join(mentions.In(markdown), " "), markdown)
	}
	var crowd strings.Builder
	for i := range 30 {
		fmt.Fprintf(&crowd, "@p%d ", i)
	}
	assert.Len(t, mentions.In(crowd.String()), mentions.Max)
}
