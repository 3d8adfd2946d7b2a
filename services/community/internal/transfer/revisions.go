package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// sync handles a record that an earlier batch has imported, in the same revision or another.
func (b *batch) sync(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	switch {
	case own.kind == articleKind:
		return b.syncArticle(ctx, own, record)
	case own.kind == postKind:
		return b.syncPost(ctx, own, record)
	case record.GetSolutionRemoval() != nil:
		return b.removeSolution(own, record)
	case own.kind == solutionKind:
		return b.syncSolution(own, record)
	case b.imported[own].revision == record.GetRevision():
		return unchanged, nil
	case own.kind == authorKind:
		return b.syncAuthor(own, record), nil
	case b.imported[own].isNewerThan(record):
		return skipped, errOutdated
	case own.kind == banKind:
		return b.syncBan(ctx, own, record)
	case own.kind == flagKind:
		return b.syncFlag(own, record)
	case own.kind == standingKind, own.kind == duplicateKind:
		return b.applyAgain(ctx, own, record)
	case own.kind == categoryKind:
		return skipped, omission("is restricted differently at its source now, and stays as it is here: change its groups yourself")
	default:
		return skipped, omission("differs from what this source had under the same id, which is kept")
	}
}

// applyAgain is for a record that replaces whatever its earlier revision brought.
func (b *batch) applyAgain(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	id, err := b.create(ctx, record)
	if err != nil {
		return skipped, err
	}
	b.saveRevision(own, id, record)
	return updated, nil
}

// change says which sides have changed since the last import.
type change struct {
	atSource bool
	// inHamlet is false if the target already equals the record.
	inHamlet bool
}

// textChange compares a record with a post or an article that has not been deleted.
func textChange(earlier target, record *communityv1.Record) change {
	text := earlier.text
	incoming := textHash(record)
	byText := record.GetRevision() == "" || text.ImportedHash == unknownHash
	return change{
		atSource: earlier.revision != record.GetRevision() || byText && incoming != text.ImportedHash,
		inHamlet: text.CurrentHash != text.ImportedHash && text.CurrentHash != incoming,
	}
}

// decide returns updated if the record is to replace its target.
func (b *batch) decide(earlier target, record *communityv1.Record, c change) (status, error) {
	switch {
	case c.atSource && earlier.isNewerThan(record):
		return skipped, errOutdated
	case c.inHamlet && b.overwrite:
		return updated, nil
	case c.inHamlet && earlier.text != nil && earlier.text.ImportedHash == unknownHash:
		return skipped, errMaybeEdited
	case c.inHamlet && c.atSource:
		return skipped, errEdited
	case c.inHamlet:
		return unchanged, errEdited
	case c.atSource:
		return updated, nil
	default:
		return unchanged, nil
	}
}

// stayDeleted is the outcome of a record whose target has been deleted in Hamlet.
func stayDeleted(earlier target, record *communityv1.Record) (status, error) {
	if earlier.revision == record.GetRevision() {
		return unchanged, nil
	}
	return skipped, errDeleted
}

func (t target) isNewerThan(record *communityv1.Record) bool {
	incoming := asOf(record)
	return incoming != nil && t.asOf != nil && incoming.Before(*t.asOf)
}

// saveNewRecord stores the link from a record to its target.
func (b *batch) saveNewRecord(own key, targetID, hash string, record *communityv1.Record) {
	b.newRecords = append(b.newRecords, db.CopyImportedRecordsParams{
		CommunityID: b.communityID,
		Source:      b.source,
		Kind:        string(own.kind),
		SourceID:    own.id,
		Revision:    record.GetRevision(),
		TargetID:    targetID,
		TextHash:    hash,
		AsOf:        asOf(record),
	})
}

// saveRevision stores the record's revision as the one last imported.
func (b *batch) saveRevision(own key, targetID string, record *communityv1.Record) {
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.communityID,
		Source:      b.source,
		Kind:        string(own.kind),
		SourceID:    own.id,
		Revision:    record.GetRevision(),
		TargetID:    targetID,
		TextHash:    textHash(record),
		AsOf:        asOf(record),
	})
}

func asOf(record *communityv1.Record) *time.Time {
	post := postOf(record)
	return nullable.Time(cmp.Or(record.GetAsOf(), post.GetEditedAt(), post.GetCreatedAt(), record.GetArticle().GetUpdatedAt()))
}

func postOf(record *communityv1.Record) *communityv1.PostRecord {
	return cmp.Or(record.GetTopic().GetPost(), record.GetReply().GetPost())
}

// textOf is empty unless the record is a post or an article.
func textOf(record *communityv1.Record) (title, content string) {
	return cmp.Or(record.GetTopic().GetTitle(), record.GetArticle().GetTitle()),
		cmp.Or(postOf(record).GetContent(), record.GetArticle().GetContent())
}

// textHash is what the SQL function text_hash will give for the record's post or article, or "" if it has neither.
func textHash(record *communityv1.Record) string {
	title, content := textOf(record)
	if content == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(title + "\x00" + content))
	return hex.EncodeToString(sum[:8])
}
