package spelling_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/spelling"
)

func TestLikeliest(t *testing.T) {
	t.Parallel()
	community := map[string]int64{"webhook": 9, "token": 7, "taken": 2, "proxi": 3, "quota": 1, "disk": 5, "sha256": 4, "react": 2}
	for question, want := range map[string]string{
		"webhok":                            "webhook",
		"webhoook":                          "webhook",
		"webhooks":                          "webhook",
		"wehbook":                           "webhook",
		"webhoko":                           "webhook",
		"webhoik":                           "webhook",
		"tuken":                             "token",
		"webhok wehbook":                    "webhook",
		"disk webhok tokne prxoi qouta":     "proxi token webhook",
		"taken":                             "",
		"wbhok":                             "",
		"dsik":                              "",
		"sha257":                            "",
		"preact":                            "",
		"webhok" + strings.Repeat(" x", 20): "",
	} {
		guesses := spelling.Guess(strings.Fields(question), community)
		fetched := map[string]int64{}
		for _, term := range guesses.Terms() {
			fetched[term] = community[term]
		}
		assert.Equal(t, want, strings.Join(guesses.Likeliest(fetched), " "), question)
	}
}

func TestIsTypo(t *testing.T) {
	t.Parallel()
	typos := []string{"pasword", "passsword", "passwor", "passwords", "psasword", "passwodr"}
	others := []string{"password", "passwird", "assword", "apssword", "paswrd", "psaswodr", "passw0rd", "password1", "passwore", ""}
	for _, typed := range slices.Concat(typos, others) {
		assert.Equal(t, slices.Contains(typos, typed), spelling.IsTypo(typed, "password"), typed)
	}
	assert.False(t, spelling.IsTypo("https", "http"), "short words are too near each other")
}
