package transfer

import (
	"errors"
	"time"

	"github.com/hamlet/hamlet/internal/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// batch is one import's view of the community, and the rows that it will add.
type batch struct {
	tx     *write.Tx
	source string
	now    time.Time

	imported map[key]target
	// posts and threads are by Hamlet's ids, and leave out what is deleted.
	posts   map[string]place
	threads map[string]*thread

	newRecords []db.CopyImportedRecordsParams
	newAuthors []db.CopyActorsParams
	newTopics  []db.CopyTopicsParams
	newPosts   []db.CopyPostsParams
	solved     []string // topic ids
}

func newBatch(tx *write.Tx, source string) *batch {
	return &batch{
		tx: tx, source: source, now: time.Now(),
		imported: map[key]target{}, posts: map[string]place{}, threads: map[string]*thread{},
	}
}

// add takes a valid record into the batch, unless it is there already or cannot be.
func (b *batch) add(record *communityv1.Record) *communityv1.RecordOutcome {
	own, _ := keysOf(record)
	if earlier, found := b.imported[own]; found {
		if earlier.revision != record.GetRevision() {
			return skipped("differs from what this source had under the same id, which is kept")
		}
		return &communityv1.RecordOutcome{Status: "unchanged"}
	}
	id, refusal := b.create(record)
	if refusal != nil {
		return skipped(refusal.Error())
	}
	b.imported[own] = target{id: id, revision: record.GetRevision()}
	b.newRecords = append(b.newRecords, db.CopyImportedRecordsParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: b.source, Kind: string(own.kind), SourceID: own.id,
		Revision: record.GetRevision(), TargetID: id,
	})
	return &communityv1.RecordOutcome{Status: "created"}
}

// create returns the id of what the record becomes. If it refuses, the batch is as it was.
func (b *batch) create(record *communityv1.Record) (id string, refusal error) {
	switch kind := record.GetKind().(type) {
	case *communityv1.Record_Author:
		return b.createAuthor(kind.Author), nil
	case *communityv1.Record_Topic:
		return b.createTopic(kind.Topic)
	case *communityv1.Record_Reply:
		return b.createReply(kind.Reply)
	case *communityv1.Record_Solution:
		return b.createSolution(kind.Solution)
	default:
		return "", errors.New("is of no kind that can be imported")
	}
}

func (b *batch) createAuthor(author *communityv1.AuthorRecord) string {
	id := events.NewID()
	b.newAuthors = append(b.newAuthors, db.CopyActorsParams{
		ID: id, Kind: "imported", CommunityID: new(b.tx.Caller.CommunityID()), Name: author.GetName(),
	})
	return id
}
