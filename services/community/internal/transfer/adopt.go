package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// unknownHash stands for the imported text of an adopted post or article that differs from its record.
// It equals no text's hash, so the difference counts as an edit.
const unknownHash = "unknown"

// candidate is a restored post or article that may match a record.
type candidate = db.ListRestoredTopicsRow

// adopt links a new record to the copy of it that was restored from an export without origins, if there is one.
func (b *batch) adopt(ctx context.Context, own key, record *communityv1.Record) error {
	candidates, err := b.findCandidates(ctx, record)
	if err != nil {
		return err
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return b.adopted[c.ID] })
	if len(candidates) == 0 {
		return nil
	}
	hash := textHash(record)
	sameText := slices.IndexFunc(candidates, func(c candidate) bool { return c.TextHash == hash })
	found := candidates[max(sameText, 0)]
	if found.TextHash != hash {
		hash = unknownHash
	}
	adopted := target{id: found.ID, revision: record.GetRevision()}
	if !found.Deleted {
		adopted.text = &db.FindImportedTextsRow{
			CurrentHash:  found.TextHash,
			ImportedHash: hash,
			CategoryID:   nullable.IfSet(found.CategoryID),
			CreatedAt:    found.CreatedAt,
			SourceURL:    found.SourceURL,
		}
	}
	b.imported[own] = adopted
	b.adopted[found.ID] = true
	b.changes[string(own.kind)+".adopted"]++
	b.saveNewRecord(own, found.ID, hash, record)
	if own.kind != postKind {
		return nil
	}
	return b.loadPosts(ctx, []string{found.ID})
}

func (b *batch) findCandidates(ctx context.Context, record *communityv1.Record) ([]candidate, error) {
	switch r := record.GetKind().(type) {
	case *communityv1.Record_Topic:
		return b.tx.ListRestoredTopics(ctx, db.ListRestoredTopicsParams{
			CommunityID: b.communityID,
			CreatedAt:   b.orNow(r.Topic.GetPost().GetCreatedAt()),
			SourceID:    r.Topic.GetAttribution().GetId(),
			SourceURL:   r.Topic.GetAttribution().GetUrl(),
		})
	case *communityv1.Record_Reply:
		return b.findRestoredReplies(ctx, r.Reply)
	case *communityv1.Record_Article:
		return b.findRestoredArticles(ctx, r.Article.GetTitle(), r.Article.GetAuthorId())
	case *communityv1.Record_ArticleRemoval:
		return b.findRestoredArticles(ctx, r.ArticleRemoval.GetTitle(), r.ArticleRemoval.GetAuthorId())
	default:
		return nil, nil
	}
}

func (b *batch) findRestoredReplies(ctx context.Context, reply *communityv1.ReplyRecord) (found []candidate, _ error) {
	answeredID := b.imported[key{postKind, cmp.Or(reply.GetParentId(), reply.GetTopicId())}].id
	answered, listed := b.posts[answeredID]
	if !listed || !answered.thread.stored {
		return nil, nil
	}
	query := db.ListRestoredRepliesParams{
		CommunityID: b.communityID, TopicID: answered.thread.id, CreatedAt: b.orNow(reply.GetPost().GetCreatedAt()),
	}
	if reply.GetParentId() != "" {
		query.ParentID = &answered.id
	}
	rows, err := b.tx.ListRestoredReplies(ctx, query)
	for _, row := range rows {
		found = append(found, candidate(row))
	}
	return found, err
}

func (b *batch) findRestoredArticles(ctx context.Context, title, authorID string) (found []candidate, _ error) {
	authorKey := key{authorKind, authorID}
	author, known := b.imported[authorKey]
	if !known {
		return nil, nil
	}
	rows, err := b.tx.ListRestoredArticles(ctx, db.ListRestoredArticlesParams{
		CommunityID: b.communityID, Title: title, AuthorID: author.id, AuthorName: b.applied[authorKey].GetAuthor().GetName(),
	})
	for _, row := range rows {
		found = append(found, candidate(row))
	}
	return found, err
}
