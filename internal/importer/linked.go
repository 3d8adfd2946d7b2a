package importer

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// LinkedSource is a source whose articles link to each other by their slugs, which
// the server chooses. It is read twice: to create its new articles, and then in full.
type LinkedSource interface {
	Source
	// SetImportedArticles is called before each Read, with the community's imported articles from every source.
	SetImportedArticles([]*communityv1.ImportedArticle) error
}

// createNewArticles creates the new articles, so that the source knows every slug for the main pass.
func (s *sender) createNewArticles(ctx context.Context, source LinkedSource) error {
	if s.isAbsent {
		return source.SetImportedArticles(nil)
	}
	known, err := s.loadImportedArticles(ctx, source)
	if err != nil || s.to.DryRun {
		return err
	}
	s.precreated = map[string]bool{}
	readErr, sendErr := s.sendAll(ctx, func(emit func(Item) error) error {
		return source.Read(io.Discard, func(item Item) error {
			if item.Record.GetAuthor() == nil && (item.Record.GetArticle() == nil || known[item.Record.GetId()]) {
				return nil
			}
			return emit(item)
		})
	}, func(item Item, outcome *communityv1.RecordOutcome) {
		if outcome.GetStatus() == "created" {
			s.precreated[item.Record.GetId()] = true
		}
	})
	if err := cmp.Or(sendErr, readErr); err != nil {
		return err
	}
	_, err = s.loadImportedArticles(ctx, source)
	return err
}

// loadImportedArticles passes the community's imported articles to the source, and returns the ids of the source's own.
func (s *sender) loadImportedArticles(ctx context.Context, source LinkedSource) (map[string]bool, error) {
	articles, err := s.to.importedArticles(ctx)
	if err != nil {
		return nil, err
	}
	own := map[string]bool{}
	for _, article := range articles {
		if article.GetSource() == s.source {
			own[article.GetRecordId()] = true
		}
	}
	return own, source.SetImportedArticles(articles)
}

func (d Destination) importedArticles(ctx context.Context) (all []*communityv1.ImportedArticle, err error) {
	for query := (url.Values{"limit": {"1000"}}); ; {
		page := &communityv1.ListImportedArticlesResponse{}
		if err := d.Server.call(ctx, http.MethodGet, d.path("/import/articles?"+query.Encode()), nil, page); err != nil {
			return nil, err
		}
		all = append(all, page.GetArticles()...)
		if page.GetNextCursor() == nil {
			return all, nil
		}
		query.Set("cursor", page.GetNextCursor().GetValue())
	}
}
