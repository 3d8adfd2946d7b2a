package redactions

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/gosimple/slug"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const (
	// inSlugs replaces the text's spelling in a slug.
	inSlugs = "redacted"
	// A shorter spelling, as of a text that is mostly punctuation, would match too much. It gives little away.
	minSlugBytes = 6
)

// slugsHaving lists the slugs that spell the text, longest first. One without an id is only in a link, to something deleted.
func (r *replacements) slugsHaving(ctx context.Context, q *db.Queries) ([]db.ListSlugsToCheckRow, error) {
	spelling := slug.Make(r.olds[0])
	if len(spelling) < minSlugBytes || strings.Contains(inSlugs, spelling) {
		return nil, nil
	}
	rows, err := q.ListSlugsToCheck(ctx, authz.CallerFrom(ctx).CommunityID(), spelling[:minSlugBytes])
	return slices.DeleteFunc(rows, func(row db.ListSlugsToCheckRow) bool {
		_, spelt := withoutSpelling(row.Slug, spelling)
		isFromOtherWords := !strings.Contains(row.Slug, r.olds[0]) && strings.Contains(slug.Make(r.asRedaction().Text(row.Title)), spelt)
		return spelt == "" || isFromOtherWords
	}), err
}

var slugNumber = regexp.MustCompile(`-\d{1,3}$`)

// withoutSpelling also returns what it replaced: the spelling, or its start at the end of a slug that was cut short there.
func withoutSpelling(old, spelling string) (changed, spelt string) {
	if strings.Contains(old, spelling) {
		return strings.ReplaceAll(old, spelling, inSlugs), spelling
	}
	for _, base := range []string{old, slugNumber.ReplaceAllString(old, "")} {
		for length := min(len(spelling), len(base)); length >= minSlugBytes; length-- {
			if start, found := strings.CutSuffix(base, spelling[:length]); found && slugs.Shorten(start+spelling+"-more") == base {
				return start + inSlugs, spelling[:length]
			}
		}
	}
	return old, ""
}

// changeSlugs adds a replacement for each slug that it changes, so that links to it change too.
func (r *replacements) changeSlugs(ctx context.Context, tx *write.Tx) error {
	rows, err := r.slugsHaving(ctx, tx.Queries)
	if err != nil {
		return err
	}
	for _, row := range rows {
		changed, _ := withoutSpelling(row.Slug, slug.Make(r.olds[0]))
		if row.ID != "" {
			if changed, err = changeSlug(ctx, tx, row, changed); err != nil {
				return err
			}
		}
		// By now, a link has lost the text itself, if its slug had that.
		r.olds, r.news = append(r.olds, r.asRedaction().Text(row.Section+row.Slug)), append(r.news, row.Section+changed)
	}
	return nil
}

func changeSlug(ctx context.Context, tx *write.Tx, row db.ListSlugsToCheckRow, preferred string) (string, error) {
	allocate := slugs.ForTopics
	if row.Section == "/kb/" {
		allocate = slugs.ForArticles
	}
	unused, err := allocate(ctx, tx, preferred)
	if err != nil {
		return "", err
	}
	return unused[0], tx.ChangeSlug(ctx, db.ChangeSlugParams{
		CommunityID: tx.Caller.CommunityID(), ID: row.ID, Former: row.Slug, Slug: unused[0], Version: tx.Version(),
	})
}
