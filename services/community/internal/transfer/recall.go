package transfer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// kind is a space of ids within a source. Its values are stored.
type kind string

const (
	groupKind    kind = "group"
	categoryKind kind = "category"
	authorKind   kind = "author"
	postKind     kind = "post"
	solutionKind kind = "solution"
	lockKind     kind = "lock"
	articleKind  kind = "article"
	banKind      kind = "ban"
	flagKind     kind = "flag"
)

// key names a record within its source.
type key struct {
	kind kind
	id   string
}

// target is what a record became.
type target struct {
	id, revision string
	asOf         *time.Time
	// text is nil unless an earlier batch made a post or an article of one of this batch's own records, and it still stands.
	text *db.FindImportedTextsRow
	// removed is true if its source removed it, and removedFrom is then the id of the category that it had.
	removed     bool
	removedFrom string
}

// keysOf returns a record's key, and those of the records that it refers to.
func keysOf(record *communityv1.Record) (own key, needed []key) {
	switch r := record.GetKind().(type) {
	case *communityv1.Record_Group:
		own.kind = groupKind
	case *communityv1.Record_Category:
		own.kind = categoryKind
		for _, id := range r.Category.GetGroupIds() {
			needed = append(needed, key{groupKind, id})
		}
	case *communityv1.Record_Author:
		own.kind = authorKind
	case *communityv1.Record_Topic:
		own.kind, needed = postKind, append(namedIn(r.Topic.GetPost()), key{categoryKind, r.Topic.GetCategoryId()})
	case *communityv1.Record_Reply:
		answered := cmp.Or(r.Reply.GetParentId(), r.Reply.GetTopicId())
		own.kind, needed = postKind, append(namedIn(r.Reply.GetPost()), key{postKind, answered})
	case *communityv1.Record_Solution:
		own.kind, needed = solutionKind, []key{{postKind, r.Solution.GetTopicId()}, {postKind, r.Solution.GetReplyId()}}
	case *communityv1.Record_PostRemoval:
		own.kind = postKind
	case *communityv1.Record_SolutionRemoval:
		own.kind, needed = solutionKind, []key{{postKind, r.SolutionRemoval.GetTopicId()}}
	case *communityv1.Record_Lock:
		own.kind, needed = lockKind, []key{{postKind, r.Lock.GetTopicId()}}
	case *communityv1.Record_Article:
		own.kind, needed = articleKind, []key{{authorKind, r.Article.GetAuthorId()}, {categoryKind, r.Article.GetCategoryId()}}
	case *communityv1.Record_ArticleRemoval:
		own.kind, needed = articleKind, []key{{authorKind, r.ArticleRemoval.GetAuthorId()}}
	case *communityv1.Record_Ban:
		own.kind = banKind
	case *communityv1.Record_Flag:
		own.kind, needed = flagKind, []key{
			{postKind, r.Flag.GetPostId()},
			{authorKind, r.Flag.GetAuthorId()},
			{authorKind, r.Flag.GetReporterId()},
			{authorKind, r.Flag.GetResolvedById()},
		}
	case *communityv1.Record_Origin:
		_, ofTarget := originKeys(record)
		needed = []key{ofTarget, {categoryKind, r.Origin.GetCategoryId()}}
	}
	own.id = record.GetId()
	return own, needed
}

func namedIn(post *communityv1.PostRecord) []key {
	return []key{{authorKind, post.GetAuthorId()}, {authorKind, post.GetApprovedById()}}
}

// wanted is a set of one source's keys. A value is true for a record whose text the batch may replace.
type wanted map[key]bool

// recall loads what earlier batches made of these records and of those that they refer to.
func (b *batch) recall(ctx context.Context, records []*communityv1.Record) (err error) {
	bySource := wantedBySource(b.source, records)
	for source, keys := range bySource {
		if b.otherSources[source], err = b.recallSource(ctx, source, keys); err != nil {
			return err
		}
	}
	b.imported = b.otherSources[b.source]
	delete(b.otherSources, b.source)
	if b.categories, err = b.tx.ListImportTargets(ctx, b.tx.Caller.CommunityID()); err != nil {
		return err
	}
	if b.mayAdopt, err = b.tx.MayAdoptRestored(ctx, b.source, b.tx.Caller.CommunityID()); err != nil {
		return err
	}
	if err := b.recallAccounts(ctx, records); err != nil {
		return err
	}
	return b.recallPosts(ctx, records)
}

func wantedBySource(source string, records []*communityv1.Record) map[string]wanted {
	keys := wanted{}
	bySource := map[string]wanted{source: keys}
	for _, record := range records {
		own, needed := keysOf(record)
		for _, k := range needed {
			if !keys[k] {
				keys[k] = false
			}
		}
		from := source
		if record.GetOrigin() != nil {
			own, _ = originKeys(record)
			from = record.GetOrigin().GetSource()
		}
		if bySource[from] == nil {
			bySource[from] = wanted{}
		}
		bySource[from][own] = own.kind == postKind || own.kind == articleKind
	}
	return bySource
}

func (b *batch) recallSource(ctx context.Context, source string, keys wanted) (map[key]target, error) {
	query := db.FindImportedRecordsParams{CommunityID: b.tx.Caller.CommunityID(), Source: source}
	for k := range keys {
		query.Kinds, query.SourceIds = append(query.Kinds, string(k.kind)), append(query.SourceIds, k.id)
	}
	rows, err := b.tx.FindImportedRecords(ctx, query)
	if err != nil {
		return nil, err
	}
	targets := make(map[key]target, len(keys))
	withText := db.FindImportedTextsParams{CommunityID: query.CommunityID, Source: source}
	for _, row := range rows {
		k := key{kind(row.Kind), row.SourceID}
		targets[k] = target{
			id: row.TargetID, revision: row.Revision, asOf: row.AsOf, removed: row.Removed, removedFrom: nullable.OrZero(row.RemovedFrom),
		}
		if keys[k] {
			withText.Kinds, withText.SourceIds = append(withText.Kinds, row.Kind), append(withText.SourceIds, row.SourceID)
		}
	}
	if len(withText.Kinds) == 0 {
		return targets, nil
	}
	texts, err := b.tx.FindImportedTexts(ctx, withText)
	for _, text := range texts {
		k := key{kind(text.Kind), text.SourceID}
		t := targets[k]
		t.text, t.asOf = &text, text.AsOf
		targets[k] = t
	}
	return targets, err
}

func (b *batch) recallPosts(ctx context.Context, records []*communityv1.Record) error {
	// An export ends in batches of origins, which need only ids.
	if !slices.ContainsFunc(records, func(r *communityv1.Record) bool { return r.GetOrigin() == nil }) {
		return nil
	}
	var ids []string
	for k, t := range b.imported {
		if k.kind == postKind {
			ids = append(ids, t.id)
		}
	}
	return b.loadPosts(ctx, ids)
}

func (b *batch) loadPosts(ctx context.Context, ids []string) error {
	rows, err := b.tx.FindListedPosts(ctx, ids, b.tx.Caller.CommunityID())
	for _, row := range rows {
		if b.threads[row.TopicID] == nil {
			b.threads[row.TopicID] = &thread{
				id: row.TopicID, categoryID: row.CategoryID, authorID: row.AuthorID,
				stored: true, locked: row.Locked, solutionID: row.SolutionPostID,
				replyCount: row.ReplyCount, lastPosition: row.LastPosition, lastActivity: row.LastActivityAt,
			}
		}
		b.posts[row.ID] = place{id: row.ID, depth: row.Depth, deleted: row.DeletedAt != nil, thread: b.threads[row.TopicID]}
	}
	return err
}
