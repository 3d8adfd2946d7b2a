package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// Redacted replaces a secret.
const Redacted = "[redacted]"

// Masker knows the secrets of some texts. A rule finds one by the words near it, but it may be repeated without them.
type Masker struct{ known *strings.Replacer }

// MaskerOf finds the secrets of texts that belong together.
func MaskerOf(texts ...string) Masker {
	var known []string
	for _, text := range texts {
		for _, finding := range Find(text) {
			// A password such as "postgres" is just a word elsewhere.
			if secret := text[finding.Start:finding.End]; strings.ContainsFunc(secret, func(r rune) bool { return !unicode.IsLower(r) }) {
				known = append(known, secret)
			}
		}
	}
	slices.SortFunc(known, func(x, y string) int { return len(y) - len(x) })
	var pairs []string
	for _, secret := range known {
		pairs = append(pairs, secret, Redacted)
	}
	return Masker{strings.NewReplacer(pairs...)}
}

// Mask replaces the text's own secrets, and those that the masker knows, with [Redacted].
func (m Masker) Mask(text string) string {
	var masked strings.Builder
	var copied int
	for _, finding := range Find(text) {
		masked.WriteString(m.known.Replace(text[copied:finding.Start]) + Redacted)
		copied = finding.End
	}
	return masked.String() + m.known.Replace(text[copied:])
}

// Mask masks a text that stands alone.
func Mask(text string) string { return MaskerOf(text).Mask(text) }
