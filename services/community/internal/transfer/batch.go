package transfer

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/images"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// batch is one import's view of the community, and the rows that it will add.
type batch struct {
	tx          *write.Tx
	communityID string
	source      string
	overwrite   bool
	imageQuota  images.Quota
	now         time.Time

	imported map[key]target
	// otherSources has, by source, the records that the batch's origins describe.
	otherSources map[string]map[key]target
	// applied holds the records that the batch has applied so far.
	applied    map[key]*communityv1.Record
	categories []category
	// accounts are by id, and by the hash of their address.
	accounts map[string]account
	// posts and threads are keyed by Hamlet's ids, and omit posts that are no longer listed.
	posts   map[string]postRef
	threads map[string]*thread
	// mayAdopt is true if the community has restored content. adopted holds the ids that this batch has linked to a record.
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
	// standings is keyed by Hamlet's id of the answer.
	standings       map[string]*communityv1.StandingRecord
	outdatedRatings []db.ImportOutdatedRatingParams
	earlierTexts    []db.ImportRevisionParams
	duplicates      []db.MarkDuplicateParams
	attachmentUses  []db.ImportAttachmentUseParams
	// addresses has the hashes of authors' addresses, by Hamlet's id.
	addresses map[string]string
	// storedTags and newTags are keyed by the id of the topic or article.
	storedTags, newTags map[string][]string
	// topicsToReindex holds the topics with a new title, category or solution. Search stores those on every post of the thread.
	topicsToReindex []string
}

func newBatch(tx *write.Tx, req *communityv1.ImportRequest, imageQuota images.Quota) *batch {
	return &batch{
		tx:           tx,
		communityID:  tx.Caller.CommunityID(),
		source:       req.GetSource(),
		overwrite:    req.GetOverwrite(),
		imageQuota:   imageQuota,
		now:          time.Now(),
		otherSources: map[string]map[key]target{},
		applied:      map[key]*communityv1.Record{},
		accounts:     map[string]account{},
		posts:        map[string]postRef{},
		threads:      map[string]*thread{},
		adopted:      map[string]bool{},
		changes:      tally{},
		addresses:    map[string]string{},
		storedTags:   map[string][]string{},
		newTags:      map[string][]string{},
		standings:    map[string]*communityv1.StandingRecord{},
	}
}

// add applies one valid record to the batch. See outcomeOf for the errors that skip only this record.
func (b *batch) add(ctx context.Context, record *communityv1.Record) (outcome status, err error) {
	own, _ := keysOf(record)
	first, repeated := b.applied[own]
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
	case record.GetTags() != nil:
		return b.putTags(own, record)
	case repeated && first.GetRevision() == record.GetRevision() && textHash(first) == textHash(record):
		return unchanged, nil
	case repeated:
		return skipped, refusal("has the id of an earlier record, and differs from it")
	case stored:
		outcome, err = b.sync(ctx, own, record)
	case record.GetArticleRemoval() != nil, record.GetPostRemoval() != nil, record.GetSolutionRemoval() != nil:
		return unchanged, nil
	default:
		outcome, err = b.addNew(ctx, own, record)
	}
	if err == nil {
		b.applied[own] = record
	}
	return outcome, err
}

func (b *batch) addNew(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	id, err := b.create(ctx, record)
	if err != nil {
		return skipped, err
	}
	b.imported[own] = target{id: id, revision: record.GetRevision()}
	b.saveNewRecord(own, id, textHash(record), record)
	return created, nil
}

// create returns the id of the row that it creates for the record.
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
		return b.createReply(ctx, kind.Reply, record.GetRestricted())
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
	case *communityv1.Record_Standing:
		return b.putStanding(kind.Standing)
	case *communityv1.Record_EarlierText:
		return b.createEarlierText(kind.EarlierText)
	case *communityv1.Record_Duplicate:
		return b.markDuplicate(kind.Duplicate)
	case *communityv1.Record_Attachment:
		return b.createAttachment(ctx, kind.Attachment)
	default:
		return "", omission("an import gives nobody access, so it takes no members or agents")
	}
}

// find returns the Hamlet id of an earlier record. The role names that record in the error message.
func (b *batch) find(k key, role string) (string, error) {
	earlier, found := b.imported[k]
	if !found {
		return "", unknownReference(role + " is missing or was skipped")
	}
	return earlier.id, nil
}

func (b *batch) orNow(moment *timestamppb.Timestamp) time.Time {
	return *cmp.Or(nullable.Time(moment), &b.now)
}
