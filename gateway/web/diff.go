package web

import (
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// diffChunk is a run of lines that are in the old text, the new text, or both.
type diffChunk struct {
	Text           string
	Removed, Added bool
}

func diffLines(before, after string) (chunks []diffChunk) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 100 * time.Millisecond
	from, to, lines := differ.DiffLinesToRunes(newlines.Replace(before)+"\n", newlines.Replace(after)+"\n")
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(from, to, false), lines) {
		chunks = append(chunks, diffChunk{
			Text:    diff.Text,
			Removed: diff.Type == diffmatchpatch.DiffDelete,
			Added:   diff.Type == diffmatchpatch.DiffInsert,
		})
	}
	return chunks
}
