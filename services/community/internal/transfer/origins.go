package transfer

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// originKeys returns two keys: that of the described record in its original source, and that of its target in this source.
func originKeys(record *communityv1.Record) (described, ofTarget key) {
	origin := record.GetOrigin()
	described = key{kind(origin.GetKind()), record.GetId()}
	if described.kind == solutionKind || described.kind == lockKind {
		return described, key{postKind, origin.GetTargetId()}
	}
	return described, key{described.kind, origin.GetTargetId()}
}

// addOrigin links a record of another source to content that this source imported, so that importing that source finds it.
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
		return b.syncRemovedOrigin(earlier, record, restored.id), nil
	case found:
		return b.syncOrigin(earlier, record, b.applied[ofTarget]), nil
	case origin.GetTargetId() == "":
		restored.id = events.NewID() // A target that cannot be found counts as deleted.
	case !wasRestored:
		return skipped, omission("what it describes is missing or was skipped")
	}
	others[described] = target{id: restored.id, revision: record.GetRevision()}
	b.newRecords = append(b.newRecords, db.CopyImportedRecordsParams{
		CommunityID: b.communityID,
		Source:      origin.GetSource(),
		Kind:        origin.GetKind(),
		SourceID:    record.GetId(),
		Revision:    record.GetRevision(),
		TargetID:    restored.id,
		TextHash:    origin.GetTextHash(),
		AsOf:        asOf(record),
		Removed:     origin.GetRemoved(),
		RemovedFrom: b.removedFrom(origin),
	})
	return created, nil
}

// removedFrom returns the id of the category that an origin's article was removed from. One that was not restored counts as deleted.
func (b *batch) removedFrom(origin *communityv1.OriginRecord) *string {
	if origin.GetCategoryId() == "" {
		return nil
	}
	return new(cmp.Or(b.imported[key{categoryKind, origin.GetCategoryId()}].id, uuid.Nil.String()))
}

// syncRemovedOrigin updates an origin when a later export has the article again, or has it removed from a restricted category.
func (b *batch) syncRemovedOrigin(earlier target, record *communityv1.Record, restoredID string) status {
	origin := record.GetOrigin()
	from := b.removedFrom(origin)
	returned := !origin.GetRemoved() && restoredID != "" && restoredID != earlier.id
	restricted := from != nil && b.isRestricted(*from) && !b.isRestricted(earlier.removedFrom)
	if earlier.isNewerThan(record) || !returned && !restricted {
		return unchanged
	}
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.communityID,
		Source:      origin.GetSource(),
		Kind:        origin.GetKind(),
		SourceID:    record.GetId(),
		Revision:    record.GetRevision(),
		TargetID:    cmp.Or(restoredID, earlier.id),
		TextHash:    origin.GetTextHash(),
		AsOf:        asOf(record),
		Removed:     origin.GetRemoved(),
		RemovedFrom: from,
	})
	return updated
}

// syncOrigin updates an origin when a later export brings the other source's new text, which would otherwise look like a local edit.
// content is the export's record of that text, if it is in this batch.
func (b *batch) syncOrigin(earlier target, record, content *communityv1.Record) status {
	origin := record.GetOrigin()
	text := earlier.text
	if text == nil || origin.GetTextHash() == text.ImportedHash || origin.GetTextHash() != cmp.Or(textHash(content), text.CurrentHash) {
		return unchanged
	}
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.communityID,
		Source:      origin.GetSource(),
		Kind:        origin.GetKind(),
		SourceID:    record.GetId(),
		Revision:    record.GetRevision(),
		TargetID:    earlier.id,
		TextHash:    origin.GetTextHash(),
		AsOf:        asOf(record),
	})
	return updated
}
