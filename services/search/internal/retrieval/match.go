package retrieval

import (
	"context"
	"errors"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

// A query may cost as much as a few phrases whose words are in every document.
const checksPerDocument, freeChecks = 8, 200_000

// ErrTooManyPhrases is returned for a query that costs more.
var ErrTooManyPhrases = errors.New("too many phrases of frequent words")

// match returns the rows that are in view, have the tags and match the query.
func (v *View) match(ctx context.Context, seg viewSegment, query websearch.Query, tags []string) (*bitset.BitSet, error) {
	matches := bitset.New(uint(seg.Len()))
	eligible := matches.Complement()
	if seg.hidden != nil {
		eligible.InPlaceDifference(seg.hidden)
	}
	for _, tag := range tags {
		if err := v.narrowToKeys(ctx, seg, eligible, []string{segment.TagKey(tag)}); err != nil {
			return nil, err
		}
	}
	for _, alternative := range query {
		rows := eligible.Clone()
		if err := v.narrowToAll(ctx, seg, rows, alternative.Required); err != nil {
			return nil, err
		}
		for _, keyword := range alternative.Excluded {
			if err := v.remove(ctx, seg, rows, keyword); err != nil {
				return nil, err
			}
		}
		matches.InPlaceUnion(rows)
	}
	return matches, nil
}

// narrowToAll keeps the rows that have all the keywords. Those with one spelling come first, since they are fetched together.
func (v *View) narrowToAll(ctx context.Context, seg viewSegment, rows *bitset.BitSet, keywords []websearch.Keyword) error {
	var phrases []websearch.Phrase
	var varied []websearch.Keyword
	for _, keyword := range keywords {
		if len(keyword.Spellings) == 1 {
			phrases = append(phrases, keyword.Spellings[0])
		} else {
			varied = append(varied, keyword)
		}
	}
	if err := v.narrow(ctx, seg, rows, phrases...); err != nil {
		return err
	}
	for _, keyword := range varied {
		lacking := rows.Clone()
		if err := v.remove(ctx, seg, lacking, keyword); err != nil {
			return err
		}
		rows.InPlaceDifference(lacking)
	}
	return nil
}

// remove drops the rows that have any spelling of a keyword.
func (v *View) remove(ctx context.Context, seg viewSegment, rows *bitset.BitSet, keyword websearch.Keyword) error {
	for _, phrase := range keyword.Spellings {
		having := rows.Clone()
		if err := v.narrow(ctx, seg, having, phrase); err != nil {
			return err
		}
		rows.InPlaceDifference(having)
	}
	return nil
}

// narrow keeps the rows that have all the phrases. It reads positions only for rows that have all their terms.
func (v *View) narrow(ctx context.Context, seg viewSegment, rows *bitset.BitSet, phrases ...websearch.Phrase) error {
	if rows.None() {
		return nil
	}
	var terms []string
	var ordered []websearch.Phrase
	for _, phrase := range phrases {
		own := indexedTerms(phrase)
		terms = append(terms, own...)
		if len(own) > 1 {
			ordered = append(ordered, phrase)
		}
	}
	err := v.narrowToKeys(ctx, seg, rows, slices.Compact(slices.Sorted(slices.Values(terms))))
	for _, phrase := range ordered {
		if err == nil && rows.Any() {
			err = v.narrowToPhrase(ctx, seg, rows, phrase)
		}
	}
	return err
}

// narrowToKeys keeps the rows that are in the posting lists of all the keys.
func (v *View) narrowToKeys(ctx context.Context, seg viewSegment, rows *bitset.BitSet, keys []string) error {
	having := bitset.New(uint(seg.Len()))
	return v.visitPostings(ctx, []viewSegment{seg}, keys, func(_ viewSegment, _ int, list segment.PostingList) {
		having.ClearAll()
		for row := range list.Counts() {
			having.Set(uint(row))
		}
		rows.InPlaceIntersection(having)
	})
}

// indexedTerms lists the terms that a document with this phrase must have. A bigram replaces both its words.
func indexedTerms(phrase websearch.Phrase) []string {
	terms := slices.Collect(analysis.Pairs(phrase, analysis.Fused))
	for i, word := range phrase {
		if word.Bond != analysis.Fused && (i == len(phrase)-1 || phrase[i+1].Bond != analysis.Fused) {
			terms = append(terms, word.Term)
		}
	}
	return terms
}

// narrowToPhrase keeps the rows in which the phrase's words are adjacent and in order.
func (v *View) narrowToPhrase(ctx context.Context, seg viewSegment, rows *bitset.BitSet, phrase websearch.Phrase) error {
	var keys []string
	keyOf := make([]int, len(phrase))
	for i, word := range phrase {
		key := segment.PositionsKey(word.Term)
		keyOf[i] = slices.Index(keys, key)
		if keyOf[i] < 0 {
			keyOf[i] = len(keys)
			keys = append(keys, key)
		}
	}
	cursors := make([]*segment.Cursor, len(keys))
	err := v.visitPostings(ctx, []viewSegment{seg}, keys, func(_ viewSegment, key int, list segment.PostingList) {
		cursors[key] = list.Cursor()
	})
	if err != nil {
		return err
	}
	var starts []int
	for row := range rows.Clone().EachSet() {
		starts = slices.AppendSeq(starts[:0], cursors[keyOf[0]].Seek(int(row)).All())
		for offset := 1; offset < len(phrase) && len(starts) > 0; offset++ {
			v.wordsChecked++
			starts = followedBy(starts, offset, cursors[keyOf[offset]].Seek(int(row)))
		}
		if len(starts) == 0 {
			rows.Clear(row)
		}
		if v.wordsChecked > freeChecks+checksPerDocument*v.Corpus.Documents {
			return ErrTooManyPhrases
		}
	}
	return ctx.Err()
}

// followedBy keeps, in place, each start for which start+offset is one of the positions.
func followedBy(starts []int, offset int, positions segment.Positions) []int {
	kept := starts[:0]
	for position := range positions.All() {
		for len(starts) > 0 && starts[0]+offset <= position {
			if starts[0]+offset == position {
				kept = append(kept, starts[0])
			}
			starts = starts[1:]
		}
	}
	return kept
}
