package transfer

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// originKeys returns the key of the record that an origin describes, in that record's source, and the key of its target in this one.
func originKeys(record *communityv1.Record) (described, ofTarget key) {
	origin := record.GetOrigin()
	described = key{kind(origin.GetKind()), record.GetId()}
	if described.kind == solutionKind || described.kind == lockKind {
		return described, key{postKind, origin.GetTargetId()}
	}
	return described, key{described.kind, origin.GetTargetId()}
}

// addOrigin has another source remember one of this source's things as its own.
func (b *batch) addOrigin(record *communityv1.Record) (status, error) {
	origin := record.GetOrigin()
	if origin.GetSource() == b.source {
		return skipped, omission("names this very source")
	}
	described, ofTarget := originKeys(record)
	restored, wasRestored := b.imported[ofTarget]
	others := b.otherSources[origin.GetSource()]
	earlier, found := others[described]
	switch {
	case found && earlier.removed:
		return b.followRemovedOrigin(earlier, record, restored.id), nil
	case found:
		return b.followOrigin(earlier, record, b.taken[ofTarget]), nil
	case origin.GetTargetId() == "":
		restored.id = events.NewID() // A target that cannot be found counts as deleted.
	case !wasRestored:
		return skipped, omission("what it describes is missing or was skipped")
	}
	others[described] = target{id: restored.id, revision: record.GetRevision()}
	b.newRecords = append(b.newRecords, db.CopyImportedRecordsParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: origin.GetSource(), Kind: origin.GetKind(), SourceID: record.GetId(),
		Revision: record.GetRevision(), TargetID: restored.id, TextHash: origin.GetTextHash(), AsOf: asOf(record),
		Removed: origin.GetRemoved(), RemovedFrom: b.removedFrom(origin),
	})
	return created, nil
}

// removedFrom is the category here of an origin's removed article. One that was not restored counts as deleted.
func (b *batch) removedFrom(origin *communityv1.OriginRecord) *string {
	if origin.GetCategoryId() == "" {
		return nil
	}
	return new(cmp.Or(b.imported[key{categoryKind, origin.GetCategoryId()}].id, uuid.Nil.String()))
}

// followRemovedOrigin catches up when a later export has the article again, or has it removed from a restricted category.
func (b *batch) followRemovedOrigin(earlier target, record *communityv1.Record, restoredID string) status {
	origin := record.GetOrigin()
	from := b.removedFrom(origin)
	returned := !origin.GetRemoved() && restoredID != "" && restoredID != earlier.id
	restricted := from != nil && b.isRestricted(*from) && !b.isRestricted(earlier.removedFrom)
	if earlier.outdates(record) || !returned && !restricted {
		return unchanged
	}
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: origin.GetSource(), Kind: origin.GetKind(), SourceID: record.GetId(),
		Revision: record.GetRevision(), TargetID: cmp.Or(restoredID, earlier.id), TextHash: origin.GetTextHash(), AsOf: asOf(record),
		Removed: origin.GetRemoved(), RemovedFrom: from,
	})
	return updated
}

// followOrigin catches up once a later export has brought the other source's new text, which would otherwise pass for an edit.
// The content is the export's record of that text, if it is in this batch.
func (b *batch) followOrigin(earlier target, record, content *communityv1.Record) status {
	origin, text := record.GetOrigin(), earlier.text
	if text == nil || origin.GetTextHash() == text.ImportedHash || origin.GetTextHash() != cmp.Or(textHash(content), text.CurrentHash) {
		return unchanged
	}
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: origin.GetSource(), Kind: origin.GetKind(), SourceID: record.GetId(),
		Revision: record.GetRevision(), TargetID: earlier.id, TextHash: origin.GetTextHash(), AsOf: asOf(record),
	})
	return updated
}
