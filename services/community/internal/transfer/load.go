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

// kind is a namespace of ids within a source. Its values are stored.
type kind string

const (
	groupKind       kind = "group"
	categoryKind    kind = "category"
	authorKind      kind = "author"
	postKind        kind = "post"
	solutionKind    kind = "solution"
	lockKind        kind = "lock"
	articleKind     kind = "article"
	banKind         kind = "ban"
	flagKind        kind = "flag"
	standingKind    kind = "standing"
	earlierTextKind kind = "earlier_text"
	duplicateKind   kind = "duplicate"
	tagsKind        kind = "tags"
	attachmentKind  kind = "attachment"
)

// key names a record within its source.
type key struct {
	kind kind
	id   string
}

// target is the row in Hamlet that a record was imported as.
type target struct {
	id, revision string
	asOf         *time.Time
	// text is set only for a post or an article that is in this batch, was imported earlier and has not been deleted.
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
		own.kind = postKind
		needed = append(authorKeys(r.Topic.GetPost()), key{categoryKind, r.Topic.GetCategoryId()})
	case *communityv1.Record_Reply:
		answered := cmp.Or(r.Reply.GetParentId(), r.Reply.GetTopicId())
		own.kind = postKind
		needed = append(authorKeys(r.Reply.GetPost()), key{postKind, answered})
	case *communityv1.Record_Solution:
		own.kind = solutionKind
		needed = []key{{postKind, r.Solution.GetTopicId()}, {postKind, r.Solution.GetReplyId()}}
	case *communityv1.Record_PostRemoval:
		own.kind = postKind
	case *communityv1.Record_SolutionRemoval:
		own.kind = solutionKind
		needed = []key{{postKind, r.SolutionRemoval.GetTopicId()}}
	case *communityv1.Record_Lock:
		own.kind = lockKind
		needed = []key{{postKind, r.Lock.GetTopicId()}}
	case *communityv1.Record_Article:
		own.kind = articleKind
		needed = []key{{authorKind, r.Article.GetAuthorId()}, {categoryKind, r.Article.GetCategoryId()}}
	case *communityv1.Record_ArticleRemoval:
		own.kind = articleKind
		needed = []key{{authorKind, r.ArticleRemoval.GetAuthorId()}}
	case *communityv1.Record_Ban:
		own.kind = banKind
	case *communityv1.Record_Flag:
		own.kind = flagKind
		needed = []key{
			{postKind, r.Flag.GetPostId()},
			{articleKind, r.Flag.GetArticleId()},
			{authorKind, r.Flag.GetAuthorId()},
			{authorKind, r.Flag.GetReporterId()},
			{authorKind, r.Flag.GetResolvedById()},
		}
	case *communityv1.Record_Standing:
		own.kind = standingKind
		needed = []key{{postKind, r.Standing.GetReplyId()}, {articleKind, r.Standing.GetArticleId()}}
		for _, rating := range r.Standing.GetOutdated() {
			needed = append(needed, key{authorKind, rating.GetRaterId()})
		}
	case *communityv1.Record_EarlierText:
		own.kind = earlierTextKind
		needed = []key{
			{postKind, r.EarlierText.GetPostId()},
			{articleKind, r.EarlierText.GetArticleId()},
			{authorKind, r.EarlierText.GetWriterId()},
		}
	case *communityv1.Record_Duplicate:
		own.kind = duplicateKind
		needed = []key{{postKind, r.Duplicate.GetTopicId()}, {postKind, r.Duplicate.GetOriginalId()}}
	case *communityv1.Record_Tags:
		own.kind = tagsKind
		needed = []key{{postKind, r.Tags.GetTopicId()}, {articleKind, r.Tags.GetArticleId()}}
	case *communityv1.Record_Attachment:
		own.kind = attachmentKind
		needed = []key{{postKind, r.Attachment.GetPostId()}, {articleKind, r.Attachment.GetArticleId()}}
	case *communityv1.Record_Origin:
		_, ofTarget := originKeys(record)
		needed = []key{ofTarget, {categoryKind, r.Origin.GetCategoryId()}}
	}
	own.id = record.GetId()
	return own, needed
}

func authorKeys(post *communityv1.PostRecord) []key {
	return []key{{authorKind, post.GetAuthorId()}, {authorKind, post.GetApprovedById()}}
}

// wanted is a set of one source's keys. A value is true for a record whose text the batch may replace.
type wanted map[key]bool

// load loads the earlier imports of these records and of the records that they refer to.
func (b *batch) load(ctx context.Context, records []*communityv1.Record) (err error) {
	bySource := wantedBySource(b.source, records)
	for source, keys := range bySource {
		b.otherSources[source], err = b.loadSource(ctx, source, keys)
		if err != nil {
			return err
		}
	}
	b.imported = b.otherSources[b.source]
	delete(b.otherSources, b.source)
	b.categories, err = b.tx.ListImportTargets(ctx, b.communityID)
	if err != nil {
		return err
	}
	b.mayAdopt, err = b.tx.MayAdoptRestored(ctx, b.source, b.communityID)
	if err != nil {
		return err
	}
	if err := b.loadAccounts(ctx, records); err != nil {
		return err
	}
	if err := b.loadTags(ctx, records); err != nil {
		return err
	}
	return b.loadReferencedPosts(ctx, records)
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

func (b *batch) loadSource(ctx context.Context, source string, keys wanted) (map[key]target, error) {
	query := db.FindImportedRecordsParams{CommunityID: b.communityID, Source: source}
	for k := range keys {
		query.Kinds = append(query.Kinds, string(k.kind))
		query.SourceIds = append(query.SourceIds, k.id)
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
			withText.Kinds = append(withText.Kinds, row.Kind)
			withText.SourceIds = append(withText.SourceIds, row.SourceID)
		}
	}
	if len(withText.Kinds) == 0 {
		return targets, nil
	}
	texts, err := b.tx.FindImportedTexts(ctx, withText)
	for _, text := range texts {
		k := key{kind(text.Kind), text.SourceID}
		t := targets[k]
		t.text = &text
		t.asOf = text.AsOf
		targets[k] = t
	}
	return targets, err
}

func (b *batch) loadReferencedPosts(ctx context.Context, records []*communityv1.Record) error {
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
	rows, err := b.tx.FindListedPosts(ctx, ids, b.communityID)
	for _, row := range rows {
		if b.threads[row.TopicID] == nil {
			b.threads[row.TopicID] = &thread{
				id:           row.TopicID,
				categoryID:   row.CategoryID,
				authorID:     row.AuthorID,
				stored:       true,
				locked:       row.Locked,
				solutionID:   row.SolutionPostID,
				replyCount:   row.ReplyCount,
				lastPosition: row.LastPosition,
				lastActivity: row.LastActivityAt,
			}
		}
		b.posts[row.ID] = postRef{id: row.ID, depth: row.Depth, deleted: row.DeletedAt != nil, thread: b.threads[row.TopicID]}
	}
	return err
}
