package transfer

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/events"
	"github.com/hamlet/hamlet/internal/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// status is what became of a record.
type status string

const (
	created   status = "created"
	updated   status = "updated"
	removed   status = "removed"
	unchanged status = "unchanged"
	skipped   status = "skipped"
)

// refusal is why a record is skipped. It leaves the batch as it was, while any other error ends it.
type refusal string

func (r refusal) Error() string { return string(r) }

// batch is one import's view of the community, and the rows that it will add.
type batch struct {
	tx     *write.Tx
	source string
	now    time.Time

	imported   map[key]target
	categories []category
	// posts and threads are by Hamlet's ids, and leave out what is no longer listed.
	posts   map[string]place
	threads map[string]*thread

	newRecords  []db.CopyImportedRecordsParams
	newAuthors  []db.CopyActorsParams
	newTopics   []db.CopyTopicsParams
	newPosts    []db.CopyPostsParams
	newArticles []db.CopyArticlesParams
	solved      []string // topic ids
}

func newBatch(tx *write.Tx, source string) *batch {
	return &batch{
		tx: tx, source: source, now: time.Now(),
		imported: map[key]target{}, posts: map[string]place{}, threads: map[string]*thread{},
	}
}

// add takes a valid record into the batch, unless it is there already or cannot be.
func (b *batch) add(ctx context.Context, record *communityv1.Record) (status, error) {
	own, _ := keysOf(record)
	earlier, found := b.imported[own]
	switch {
	case own.kind == articleKind && earlier.stored:
		return b.followArticle(ctx, own, record)
	case found && record.GetArticleRemoval() == nil && earlier.revision == record.GetRevision():
		return unchanged, nil
	case found:
		return skipped, refusal("differs from what this source had under the same id, which is kept")
	}
	id, err := b.create(ctx, record)
	if err != nil {
		return skipped, err
	}
	b.imported[own] = target{id: id, revision: record.GetRevision()}
	b.newRecords = append(b.newRecords, db.CopyImportedRecordsParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: b.source, Kind: string(own.kind), SourceID: own.id,
		Revision: record.GetRevision(), TargetID: id,
	})
	return created, nil
}

// create returns the id of what the record becomes.
func (b *batch) create(ctx context.Context, record *communityv1.Record) (id string, err error) {
	switch kind := record.GetKind().(type) {
	case *communityv1.Record_Group:
		return b.createGroup(ctx, kind.Group)
	case *communityv1.Record_Category:
		return b.createCategory(ctx, kind.Category)
	case *communityv1.Record_Author:
		return b.createAuthor(kind.Author), nil
	case *communityv1.Record_Topic:
		return b.createTopic(kind.Topic, record.GetRestricted())
	case *communityv1.Record_Reply:
		return b.createReply(kind.Reply, record.GetRestricted())
	case *communityv1.Record_Solution:
		return b.createSolution(kind.Solution)
	case *communityv1.Record_Lock:
		return b.createLock(kind.Lock)
	case *communityv1.Record_Article:
		return b.createArticle(kind.Article, record.GetRestricted())
	case *communityv1.Record_ArticleRemoval:
		return "", refusal("this source has no such article")
	default:
		return "", refusal("an import gives nobody access, so it takes no members or agents")
	}
}

func (b *batch) createAuthor(author *communityv1.AuthorRecord) string {
	id := events.NewID()
	b.newAuthors = append(b.newAuthors, db.CopyActorsParams{
		ID: id, Kind: "imported", CommunityID: new(b.tx.Caller.CommunityID()), Name: author.GetName(),
	})
	return id
}

// find returns the id of what an earlier record became. The role is what a refusal calls it.
func (b *batch) find(k key, role string) (string, error) {
	earlier, found := b.imported[k]
	if !found {
		return "", refusal(role + " is missing or was skipped")
	}
	return earlier.id, nil
}

func (b *batch) orNow(moment *timestamppb.Timestamp) time.Time {
	return *cmp.Or(nullable.Time(moment), &b.now)
}
