package stackexchange

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlainProseIsWhatTheConverterGives(t *testing.T) {
	t.Parallel()
	pieces := strings.Split(`a|Word|é|上|1|22| | | |,|.|;|:|?|!|'|"|(|)|/|%|=|+|-|--|’|“|&quot;|&#39;|&amp;|&lt;|&nbsp;|&eacute|`+
		"*|_|#|[|\n|<b>|http://a.b|</p><p>a|</p>\n\n<p>B|</p><p>|</p>", "|")
	converter, random := newMarkdown("").converter, rand.New(rand.NewPCG(1, 1))
	plain := 0
	for range 5000 {
		body := []string{"<p>", "<p>A"}[random.IntN(2)]
		for range random.IntN(8) {
			body += pieces[random.IntN(len(pieces))]
		}
		body += "</p>\n"
		if got, ok := plainProse(body); ok {
			plain++
			want, err := converter.ConvertString(body)
			require.NoError(t, err)
			require.Equal(t, want, got, body)
		}
	}
	require.Greater(t, plain, 500)
}
