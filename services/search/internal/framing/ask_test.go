package framing_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/framing"
)

func TestALongQuestionIsReducedToWhatItAsks(t *testing.T) {
	t.Parallel()
	background := strings.Repeat("We run version 1.2 in three regions. ", 5)
	const ask = "How can the proxy be made to keep idle connections open?"
	for _, c := range []struct{ text, want string }{
		{"It fails. Why?", "It fails. Why?"},
		{background + ask + " It is urgent.", ask},
		{"The nightly build hangs at linking.\n" + background + "Any ideas?", "The nightly build hangs at linking. Any ideas?"},
		{"Hi team,\nthe nightly build hangs at linking. " + background, "Hi team, the nightly build hangs at linking."},
		{
			"2026-01-31T09:00:00Z GET https://example.com/a?b=c gave 401 for 9f86d081884c7d65 after the last deploy. " + background,
			"GET gave 401 for after the last deploy.",
		},
		{strings.Repeat("word ", 40), strings.TrimSpace(strings.Repeat("word ", 40))},
	} {
		assert.Equal(t, c.want, strings.Join(strings.Fields(framing.Ask(c.text)), " "))
	}
}
