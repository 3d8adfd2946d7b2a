package stackexchange

import (
	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const duplicateLinkType = "3"

// link takes only links to the original of a duplicate, and of a question's several originals the first.
func (r *reader) link(_ int, link row) error {
	if link.damage != nil {
		return r.skip(Duplicates, link, link.damage)
	}
	id, original := link.get("PostId"), link.get("RelatedPostId")
	switch {
	case link.get("LinkTypeId") != duplicateLinkType || r.closed[id]:
		return nil
	case !r.asked[id] || !r.asked[original]:
		return r.omit(Duplicates, link, "links a question that the dump does not have")
	}
	r.closed[id] = true
	duplicate := &communityv1.DuplicateRecord{TopicId: id, OriginalId: original}
	return r.emit(importer.Item{
		Noun: Duplicates, Label: link.label(), Optional: true,
		Record: &communityv1.Record{Id: id, Revision: original, AsOf: r.latest, Kind: &communityv1.Record_Duplicate{Duplicate: duplicate}},
	})
}
