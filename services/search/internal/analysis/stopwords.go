package analysis

import (
	"embed"
	"strings"
	"sync"
)

// The lists are copied here, because the packages that have them would link in a whole search engine,
// and because an index depends on their exact words.
//
//go:embed common
var stopWordLists embed.FS

// stopWordsOf returns a test for a language's stop words. It reads the list on first use.
func stopWordsOf(language string) func(word string) bool {
	words := sync.OnceValue(func() map[string]bool {
		list, err := stopWordLists.ReadFile("common/" + language + ".txt")
		if err != nil {
			panic(err)
		}
		set := map[string]bool{}
		for line := range strings.Lines(string(list)) {
			line, _, _ = strings.Cut(line, "#")
			for word := range strings.FieldsSeq(line) {
				set[plainArabic.Replace(fold(word))] = true
			}
		}
		return set
	})
	return func(word string) bool { return words()[word] }
}
