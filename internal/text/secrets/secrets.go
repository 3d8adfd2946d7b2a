// Package secrets finds passwords, keys and tokens in text, by the rules of gitleaks and a few of Hamlet's own.
//
// One pass finds the rules' keywords, and each rule then reads only what is near its own. So time is linear in the text's length.
package secrets

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/zricethezav/gitleaks/v8/config"
)

// A rule reads this far on each side of a keyword, and on to the next white space.
const reachBefore, reachAfter = 64, 128

// Finding is a secret's kind, such as "aws-access-token", and its place in bytes.
type Finding struct {
	Kind       string
	Start, End int
}

// Find returns a text's secrets in order. Those that overlap become one.
func Find(text string) []Finding {
	set := loadRules()
	var found []Finding
	for i, windows := range set.windows(text) {
		for _, w := range windows {
			if !isPlainWords(text[w.start:w.end]) {
				found = append(found, set.match(set.rules[i], text, w)...)
			}
		}
	}
	// Of two kinds for the same text, the one that a specific rule gave comes first.
	slices.SortStableFunc(found, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Start, y.Start), cmp.Compare(vagueness(x), vagueness(y)))
	})
	var merged []Finding
	for _, finding := range found {
		if last := len(merged) - 1; last >= 0 && finding.Start < merged[last].End {
			merged[last].End = max(merged[last].End, finding.End)
		} else {
			merged = append(merged, finding)
		}
	}
	return merged
}

// isPlainWords spares the rules most prose: it has only what is too short for a secret, and words in lower case.
func isPlainWords(text string) bool {
	const minSecretBytes, maxWordBytes = 6, 15
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimRight(word, ".,;:?")
		if len(word) > maxWordBytes || len(word) >= minSecretBytes && strings.ContainsFunc(
			word, func(r rune) bool { return !unicode.IsLower(r) },
		) {
			return false
		}
	}
	return true
}

func vagueness(f Finding) int {
	return slices.Index([]string{"password", "cut-private-key", "authorization-header", "curl-auth-header", "generic-api-key"}, f.Kind)
}

type window struct{ start, end int }

// windows returns, for each rule, the parts of the text that it must read. They do not overlap.
func (set ruleSet) windows(text string) [][]window {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' { // Unicode's lower case may differ in length.
			lower[i] += 'a' - 'A'
		}
	}
	byRule := make([][]window, len(set.rules))
	var end int
	set.keywords.Walk(lower, func(last, length, _ int64) bool {
		start := int(last - length + 1)
		for end = max(end, min(int(last)+reachAfter, len(text))); end < len(text) && text[end] > ' '; {
			end++
		}
		for _, i := range set.ruleOf[string(lower[start:last+1])] {
			next := window{max(0, start-reachBefore), end}
			switch own := byRule[i]; {
			case slices.Contains(multiline, set.rules[i].RuleID):
				byRule[i] = append(own[:0], window{0, len(text)})
			case len(own) > 0 && next.start <= own[len(own)-1].end:
				own[len(own)-1].end = end
			default:
				byRule[i] = append(own, next)
			}
		}
		return true
	})
	return byRule
}

func (set ruleSet) match(rule config.Rule, text string, w window) (found []Finding) {
	for _, at := range rule.Regex.FindAllStringSubmatchIndex(text[w.start:w.end], -1) {
		group := rule.SecretGroup
		for i := 1; group == 0 && 2*i < len(at); i++ { // It is the first group that is not empty, or else the whole match.
			if at[2*i+1] > at[2*i] {
				group = i
			}
		}
		finding := Finding{rule.RuleID, w.start + at[2*group], w.start + at[2*group+1]}
		secret := text[finding.Start:finding.End]
		allows := func(list *config.Allowlist) bool {
			return isAllowed(list, secret, text, window{w.start + at[0], w.start + at[1]})
		}
		if entropy(secret) > rule.Entropy && !slices.ContainsFunc(set.allowlists, allows) && !slices.ContainsFunc(rule.Allowlists, allows) {
			found = append(found, finding)
		}
	}
	return found
}

func isAllowed(list *config.Allowlist, secret, text string, match window) bool {
	if list.MatchCondition == config.AllowlistMatchAnd && len(list.Paths) > 0 {
		return false
	}
	target := secret
	switch before := text[max(0, match.start-reachBefore):match.start]; list.RegexTarget {
	case "match":
		name := before[len(strings.TrimRight(before, nameCharacters)):] // It was dropped from the pattern.
		target = name + text[match.start:match.end]
	case "line":
		after, _, _ := strings.Cut(text[match.end:min(len(text), match.end+reachAfter)], "\n")
		target = before[strings.LastIndexByte(before, '\n')+1:] + text[match.start:match.end] + after
	}
	// A long secret may have a stop word by chance.
	const maxPlaceholderBytes = 200
	hasStopWord, _ := list.ContainsStopWord(secret)
	return hasStopWord && len(secret) <= maxPlaceholderBytes || list.RegexAllowed(target)
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

// entropy is in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
