package analysis

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	hexadecimal = regexp.MustCompile(`^0[xX][0-9a-fA-F]+$`)
	// numberAndName matches 16GB and ESP32. A word whose letters and digits alternate more often, such as a hash, is not split.
	numberAndName = regexp.MustCompile(`^(\d+)\pL[\pL\pM]*$|^(\pL[\pL\pM]*)\d+$`)
)

// subwords returns the phrases inside a compound word: all its subwords in order, and each run of two or three joined as one.
func (g *grammar) subwords(word string) [][]Word {
	if !mayHaveVariants(word) {
		return nil
	}
	subword := func(start, end int) Word {
		term, _, stopWord := g.normalise(word[start:end])
		return Word{Term: term, Start: start, End: end, StopWord: stopWord}
	}
	if hexadecimal.MatchString(word) {
		return [][]Word{{subword(len("0x"), len(word))}}
	}
	cuts := subwordOffsets(word)
	count := len(cuts) - 1
	if count < 2 || count > maxSubwords {
		return nil
	}
	phrases := make([][]Word, 1)
	for i := range count {
		phrases[0] = append(phrases[0], subword(cuts[i], cuts[i+1]))
		for length := 2; length <= maxJoined && length < count && i+length <= count; length++ {
			phrases = append(phrases, []Word{subword(cuts[i], cuts[i+length])})
		}
	}
	return slices.DeleteFunc(phrases, func(phrase []Word) bool {
		return slices.ContainsFunc(phrase, func(subword Word) bool { return subword.Term == "" }) // A few letters fold to nothing.
	})
}

// subwordOffsets returns the offset at which each subword starts, followed by the word's length.
func subwordOffsets(word string) []int {
	cuts := []int{0}
	number := numberBoundary(word)
	var previous rune
	for at, r := range word {
		if at > 0 && (at == number || startsCamelCaseWord(previous, r, word[at+utf8.RuneLen(r):])) {
			cuts = append(cuts, at)
		}
		if !isAttached(r) {
			previous = r
		}
	}
	return append(cuts, len(word))
}

// startsCamelCaseWord is true of the T in socketTimeout, the H in XMLHttp and the E in Base64Encoder, but not of the L in URLs.
func startsCamelCaseWord(previous, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	return unicode.IsLower(previous) || unicode.IsLower(firstRune(rest)) && rest != "s"
}

// numberBoundary returns where 16GB or ESP32 changes between digits and letters, or else 0.
func numberBoundary(word string) int {
	if !strings.ContainsAny(word, "0123456789") {
		return 0
	}
	match := numberAndName.FindStringSubmatch(word)
	if match == nil {
		return 0
	}
	return len(match[1]) + len(match[2])
}
