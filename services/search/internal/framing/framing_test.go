package framing_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/framing"
)

func TestFramingIsRemoved(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Is it possible to rotate a key?":            "Is to rotate a key?",
		"What is THE BEST WAY to rotate a key?":      "What is to rotate a key?",
		"Quickest way to rotate a key":               "rotate a key",
		"It leaked, I’d like to rotate it":           "It leaked rotate it",
		"I want to know why keys expire":             "why keys expire",
		"Can anyone explain scopes, please? Thanks!": "Can scopes, ?",
		"I am not able to log in":                    "I am not log in",
		"There is no way to log in":                  "There is no log in",
	} {
		assert.Equal(t, want, strings.Join(strings.Fields(framing.Strip(text)), " "))
	}
}

func TestTheSubjectIsKept(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Two-way binding", "Can I like a post?", "Do I need to restart?", "Where is the thanks button?",
		"Possible values of sslmode", "Unable to log in", "I don't want to upgrade", "Reset someone's password",
		"Is it possible?", "",
	} {
		assert.Equal(t, text, framing.Strip(text))
	}
}
