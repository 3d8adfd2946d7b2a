package indexer

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hamlet/hamlet/internal/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/lexeme"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

// maxLexemeBytes is what a tsvector holds.
const maxLexemeBytes = 1<<20 - 1

func newRow(indexID int32, document *communityv1.Document) db.InsertDocumentsParams {
	title, body := analysis.Words(document.GetTitle()), analysis.Words(document.GetContent())
	vector := rank.NewVector(title, body)
	return db.InsertDocumentsParams{
		IndexID:     indexID,
		ID:          document.GetId(),
		ThreadID:    cmp.Or(document.GetTopicId(), document.GetId()),
		CategoryID:  nullable.IfSet(document.GetCategoryId()),
		AuthorID:    document.GetAuthorId(),
		CreatedAt:   document.GetCreatedAt().AsTime(),
		TitleLength: vector.TitleLength,
		BodyLength:  vector.BodyLength,
		IsSolution:  document.GetIsSolution(),
		Solved:      document.GetSolved(),
		SourceType:  document.GetSourceType(),
		Frequencies: vector.Frequencies,
		Slug:        document.GetSlug(),
		Title:       document.GetTitle(),
		Author:      document.GetAuthor(),
		Content:     document.GetContent(),
		Lexemes:     lexemes(lexeme.SpaceOf(indexID), title, body, document.GetSourceType() == "post"),
		// Two spaces meet here, so no phrase runs from the title into the body.
		Wording: lexeme.Wording(title) + lexeme.Wording(body),
	}
}

// lexemes adds pairs last, so that a post contrived to overflow a tsvector loses those first.
func lexemes(space lexeme.Space, title, body []analysis.Word, isReply bool) pgtype.TSVector {
	set, room := make(map[string]struct{}, len(title)+len(body)/2), maxLexemeBytes
	add := func(spell func(string) string, terms iter.Seq[string]) {
		for term := range terms {
			spelled := spell(term)
			if _, have := set[spelled]; !have && len(spelled) <= room {
				set[spelled] = struct{}{}
				room -= len(spelled)
			}
		}
	}
	// Title lexemes find threads. With them, one long thread's replies would crowd out the others.
	if !isReply {
		add(space.InTitle, analysis.Terms(title))
		add(space.InTitle, analysis.Pairs(title, analysis.Hyphenated))
	}
	add(space.Anywhere, analysis.Terms(title))
	add(space.Anywhere, analysis.Terms(body))
	add(space.Anywhere, analysis.Pairs(title, analysis.Hyphenated))
	add(space.Anywhere, analysis.Pairs(body, analysis.Hyphenated))

	vector := pgtype.TSVector{Lexemes: make([]pgtype.TSVectorLexeme, len(set)), Valid: true}
	for i, spelled := range slices.Sorted(maps.Keys(set)) {
		vector.Lexemes[i].Word = spelled
	}
	return vector
}
