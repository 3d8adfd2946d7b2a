package transfer

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// batch is one import's view of the community, and the rows that it will add.
type batch struct {
	tx        *write.Tx
	source    string
	overwrite bool
	now       time.Time

	imported map[key]target
	// otherSources has, by source, the records that the batch's origins describe.
	otherSources map[string]map[key]target
	// taken are the records that the batch has accepted so far.
	taken      map[key]*communityv1.Record
	categories []category
	// accounts are by id, and by the hash of their address.
	accounts map[string]account
	// posts and threads are by Hamlet's ids, and leave out what is no longer listed.
	posts   map[string]place
	threads map[string]*thread
	// mayAdopt is true if the community has restored content, and adopted has the ids of that which the batch has claimed.
	mayAdopt bool
	adopted  map[string]bool
	changes  tally

	newRecords     []db.CopyImportedRecordsParams
	revisedRecords []db.ReviseImportedRecordParams
	newAuthors     []db.CopyActorsParams
	newTopics      []db.CopyTopicsParams
	newPosts       []db.CopyPostsParams
	newArticles    []db.CopyArticlesParams
	newFlags       []db.CopyFlagsParams
	resolvedFlags  []db.ResolveImportedFlagParams
	// restamped are the ids of the topics with a new title, category or solution, which search knows with every post.
	restamped []string
}

func newBatch(tx *write.Tx, req *communityv1.ImportRequest) *batch {
	return &batch{
		tx: tx, source: req.GetSource(), overwrite: req.GetOverwrite(), now: time.Now(),
		otherSources: map[string]map[key]target{}, taken: map[key]*communityv1.Record{},
		accounts: map[string]account{}, posts: map[string]place{}, threads: map[string]*thread{},
		adopted: map[string]bool{}, changes: tally{},
	}
}

// add takes a valid record into the batch, unless it is there already or cannot be.
func (b *batch) add(ctx context.Context, record *communityv1.Record) (outcome status, err error) {
	own, _ := keysOf(record)
	first, repeated := b.taken[own]
	if _, stored := b.imported[own]; !stored && b.mayAdopt {
		if err := b.adopt(ctx, own, record); err != nil {
			return skipped, err
		}
	}
	_, stored := b.imported[own]
	switch {
	case record.GetOrigin() != nil:
		return b.addOrigin(record)
	case record.GetCategoryRemoval() != nil:
		return b.removeCategory(ctx, record.GetCategoryRemoval())
	case repeated && first.GetRevision() == record.GetRevision() && textHash(first) == textHash(record):
		return unchanged, nil
	case repeated:
		return skipped, refusal("has the id of an earlier record, and differs from it")
	case stored:
		outcome, err = b.follow(ctx, own, record)
	case record.GetArticleRemoval() != nil, record.GetPostRemoval() != nil, record.GetSolutionRemoval() != nil:
		return unchanged, nil
	default:
		outcome, err = b.addNew(ctx, own, record)
	}
	if err == nil {
		b.taken[own] = record
	}
	return outcome, err
}

func (b *batch) addNew(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	id, err := b.create(ctx, record)
	if err != nil {
		return skipped, err
	}
	b.imported[own] = target{id: id, revision: record.GetRevision()}
	b.newRecords = append(b.newRecords, db.CopyImportedRecordsParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: b.source, Kind: string(own.kind), SourceID: own.id,
		Revision: record.GetRevision(), TargetID: id, TextHash: textHash(record), AsOf: asOf(record),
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
	case *communityv1.Record_Ban:
		return b.createBan(ctx, record.GetId(), kind.Ban)
	case *communityv1.Record_Flag:
		return b.createFlag(kind.Flag)
	default:
		return "", omission("an import gives nobody access, so it takes no members or agents")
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
