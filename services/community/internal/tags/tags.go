// Package tags implements TagService.
package tags

import (
	"cmp"
	"context"
	"math"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements TagService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
}

func (s *Service) ListTags(ctx context.Context, req *communityv1.ListTagsRequest) (*communityv1.ListTagsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	rows, err := s.DB.ListTags(ctx, db.ListTagsParams{
		CommunityID: caller.CommunityID(),
		CategoryIDs: caller.CategoryIDs(),
		Names:       mentionedIn(req.GetMentionedIn()),
		AfterCount:  int64(cmp.Or(page.After.Number, math.MaxInt32)),
		AfterName:   page.After.Text,
		RowLimit:    page.Rows(),
	})
	list := &communityv1.ListTagsResponse{}
	list.Tags, list.NextCursor = paging.Cut(page, rows, func(row db.ListTagsRow) (*communityv1.Tag, paging.Key) {
		return &communityv1.Tag{Name: row.Name, Count: row.Count}, paging.Key{Number: row.Count, Text: row.Name}
	})
	return list, err
}

// mentionedIn lists each run of up to three words of a text as a tag, and with a plural s added or taken off. It is nil for no text.
func mentionedIn(text string) []string {
	if text == "" {
		return nil
	}
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) && !strings.ContainsRune(".+#_", r)
	})
	names := []string{}
	for from := range words {
		for to := from + 1; to <= min(from+3, len(words)); to++ {
			name := strings.TrimRight(input.TidyTag(strings.Join(words[from:to], " ")), ".")
			names = append(names, name)
			if len(name) > 2 { // "cs" mentions neither `c` nor `css`.
				names = append(names, name+"s", strings.TrimSuffix(name, "s"))
			}
		}
	}
	return names
}

func (s *Service) RenameTag(ctx context.Context, req *communityv1.RenameTagRequest) (*communityv1.Tag, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Tag, error) {
		tag, err := count(ctx, tx, req.GetTag())
		if err != nil {
			return nil, err
		}
		if req.GetName() == req.GetTag() {
			return tag, tx.Unchanged()
		}
		community := tx.Caller.CommunityID()
		tx.Audit(ctx, "tag.renamed", community, write.Details{"former_name": req.GetTag(), "name": req.GetName()})
		err = tx.RenameTag(ctx, db.RenameTagParams{
			CommunityID: community, Former: req.GetTag(), Name: req.GetName(), Version: tx.Version(),
		})
		if err != nil {
			return nil, err
		}
		return count(ctx, tx, req.GetName())
	})
}

func count(ctx context.Context, tx *write.Tx, name string) (*communityv1.Tag, error) {
	rows, err := tx.ListTags(ctx, db.ListTagsParams{
		CommunityID: tx.Caller.CommunityID(),
		CategoryIDs: tx.Caller.CategoryIDs(),
		Names:       []string{name},
		AfterCount:  math.MaxInt32,
		RowLimit:    1,
	})
	if len(rows) == 0 {
		return nil, cmp.Or[error](err, apierr.Missing("tag"))
	}
	return &communityv1.Tag{Name: name, Count: rows[0].Count}, nil
}
