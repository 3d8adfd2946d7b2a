package transfer

import (
	"cmp"
	"context"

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
)

// key names a record within its source.
type key struct {
	kind kind
	id   string
}

// target is what a record became.
type target struct {
	id, revision string
	stored       bool // by an earlier batch
	removed      bool // by its source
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
	case *communityv1.Record_Lock:
		own.kind, needed = lockKind, []key{{postKind, r.Lock.GetTopicId()}}
	case *communityv1.Record_Article:
		own.kind, needed = articleKind, []key{{authorKind, r.Article.GetAuthorId()}, {categoryKind, r.Article.GetCategoryId()}}
	case *communityv1.Record_ArticleRemoval:
		own.kind = articleKind
	}
	own.id = record.GetId()
	return own, needed
}

func namedIn(post *communityv1.PostRecord) []key {
	return []key{{authorKind, post.GetAuthorId()}, {authorKind, post.GetApprovedById()}}
}

// recall loads what earlier batches made of these records and of those that they refer to.
func (b *batch) recall(ctx context.Context, records []*communityv1.Record) error {
	wanted := map[key]bool{}
	for _, record := range records {
		own, needed := keysOf(record)
		for _, k := range append(needed, own) {
			wanted[k] = true
		}
	}
	query := db.FindImportedRecordsParams{CommunityID: b.tx.Caller.CommunityID(), Source: b.source}
	for k := range wanted {
		query.Kinds, query.SourceIds = append(query.Kinds, string(k.kind)), append(query.SourceIds, k.id)
	}
	rows, err := b.tx.FindImportedRecords(ctx, query)
	if err != nil {
		return err
	}
	var postIDs []string
	for _, row := range rows {
		b.imported[key{kind(row.Kind), row.SourceID}] = target{id: row.TargetID, revision: row.Revision, stored: true, removed: row.Removed}
		if kind(row.Kind) == postKind {
			postIDs = append(postIDs, row.TargetID)
		}
	}
	if b.categories, err = b.tx.ListImportTargets(ctx, b.tx.Caller.CommunityID()); err != nil {
		return err
	}
	return b.recallPosts(ctx, postIDs)
}

func (b *batch) recallPosts(ctx context.Context, ids []string) error {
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
