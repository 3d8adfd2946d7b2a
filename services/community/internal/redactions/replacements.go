package redactions

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosimple/slug"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/text/secrets"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const (
	minChars = 8
	// inSlugs replaces the text's spelling in a slug.
	inSlugs = "redacted"
	// A shorter spelling, as of a text that is mostly punctuation, would match too much. It gives little away.
	minSlugBytes = 6
)

// replacements are made in order. The text's spelling in a slug, if it has one, comes last.
type replacements struct{ olds, news []string }

func replacementsOf(text string) (*replacements, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	spelling := slug.Make(text)
	switch {
	case utf8.RuneCountInString(text) < minChars:
		return nil, apierr.Invalid("text", "must be at least %d characters, without the white space around them", minChars)
	case strings.Contains(secrets.Redacted, text):
		return nil, apierr.Invalid("text", "must not be part of %s, which replaces it", secrets.Redacted)
	}
	r := &replacements{olds: slices.Compact([]string{text, strings.ReplaceAll(text, "\n", "\r\n")})}
	r.news = slices.Repeat([]string{secrets.Redacted}, len(r.olds))
	if len(spelling) >= minSlugBytes && !strings.Contains(inSlugs, spelling) {
		r.olds, r.news = append(r.olds, spelling), append(r.news, inSlugs)
	}
	return r, nil
}

func (r *replacements) asRedaction() erasure.Redaction {
	return erasure.Redaction{DescribeRedactionResponse: &accessv1.DescribeRedactionResponse{Olds: r.olds, News: r.news}}
}

// spelling is empty if the text has none in slugs.
func (r *replacements) spelling() string {
	if last := len(r.olds) - 1; r.news[last] == inSlugs {
		return r.olds[last]
	}
	return ""
}

// slugsHaving lists the topics and articles whose slugs must change.
func (r *replacements) slugsHaving(ctx context.Context, q *db.Queries) ([]db.ListSlugsToCheckRow, error) {
	spelling := r.spelling()
	if spelling == "" {
		return nil, nil
	}
	rows, err := q.ListSlugsToCheck(ctx, authz.CallerFrom(ctx).CommunityID(), spelling[:minSlugBytes])
	return slices.DeleteFunc(rows, func(row db.ListSlugsToCheckRow) bool { return withoutSpelling(row.Slug, spelling) == row.Slug }), err
}

var slugNumber = regexp.MustCompile(`-\d{1,3}$`)

// withoutSpelling also replaces the start of the spelling, at the end of a slug that was cut short there.
func withoutSpelling(old, spelling string) string {
	if strings.Contains(old, spelling) {
		return strings.ReplaceAll(old, spelling, inSlugs)
	}
	for _, base := range []string{old, slugNumber.ReplaceAllString(old, "")} {
		for length := len(spelling); length >= minSlugBytes; length-- {
			if start, found := strings.CutSuffix(base, spelling[:length]); found && len(start+spelling) > slugs.MaxBaseLength {
				return start + inSlugs
			}
		}
	}
	return old
}

// changeSlugs adds a replacement for each slug that it changes, so that links to it change too.
func (r *replacements) changeSlugs(ctx context.Context, tx *write.Tx) error {
	rows, err := r.slugsHaving(ctx, tx.Queries)
	if err != nil {
		return err
	}
	// A longer slug must be replaced before one that it starts with.
	slices.SortFunc(rows, func(x, y db.ListSlugsToCheckRow) int { return len(x.Slug) - len(y.Slug) })
	for _, row := range rows {
		allocate, section := slugs.ForTopics, "/t/"
		if row.IsArticle {
			allocate, section = slugs.ForArticles, "/kb/"
		}
		unused, err := allocate(ctx, tx, withoutSpelling(row.Slug, r.spelling()))
		if err != nil {
			return err
		}
		err = tx.ChangeSlug(ctx, db.ChangeSlugParams{
			CommunityID: tx.Caller.CommunityID(), ID: row.ID, Former: row.Slug, Slug: unused[0], Version: tx.Version(),
		})
		if err != nil {
			return err
		}
		if row.Slug == r.spelling() { // Alone, it is the text itself.
			r.olds, r.news = slices.Insert(r.olds, 0, section+row.Slug), slices.Insert(r.news, 0, section+unused[0])
		} else {
			r.olds, r.news = slices.Insert(r.olds, 0, row.Slug), slices.Insert(r.news, 0, unused[0])
		}
	}
	return nil
}
