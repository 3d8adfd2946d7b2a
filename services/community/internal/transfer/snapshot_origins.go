package transfer

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// origins writes the mapping from each imported record to its row in Hamlet. Some records need none:
// an author whom nothing refers to is created again, a ban is identified by its person, an earlier text by its date and an image by its id.
// Standings, duplicates and tags name their own targets, so only their revisions matter.
// The revision of deleted text is left out, since it may be a hash of that text.
func (s *snapshot) origins(ctx context.Context) error {
	o := &communityv1.OriginRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Origin{Origin: o}}
	var asOf *time.Time
	return s.each(ctx, `
		SELECT r.source, r.kind, r.source_id,
		       CASE WHEN r.kind IN ('post', 'article') AND x.imported_hash IS NULL THEN '' ELSE r.revision END,
		       coalesce(x.as_of, r.as_of), coalesce(x.imported_hash, ''), r.removed, coalesce(r.removed_from::text, ''),
		       CASE WHEN x.imported_hash IS NOT NULL OR CASE r.kind
		           WHEN 'group' THEN (SELECT true FROM groups WHERE id = r.target_id)
		           WHEN 'category' THEN (SELECT true FROM categories WHERE id = r.target_id)
		           WHEN 'article' THEN false
		           WHEN 'standing' THEN false
		           WHEN 'duplicate' THEN false
		           WHEN 'tags' THEN false
		           WHEN 'author' THEN true
		           WHEN 'flag' THEN true
		           ELSE (SELECT listed FROM posts WHERE id = r.target_id)
		       END THEN r.target_id::text ELSE '' END
		FROM imported_records r LEFT JOIN LATERAL (
			SELECT imported_hash, as_of FROM imported_texts
			WHERE (community_id, source, kind, source_id) = (r.community_id, r.source, r.kind, r.source_id) LIMIT 1
		) AS x ON true
		WHERE r.community_id = $1 AND r.kind NOT IN ('ban', 'earlier_text', 'attachment')
		ORDER BY r.source, r.kind, r.source_id`,
		[]any{&o.Source, &o.Kind, &record.Id, &record.Revision, &asOf, &o.TextHash, &o.Removed, &o.CategoryId, &o.TargetId},
		func() error {
			if kind(o.GetKind()) == authorKind && !s.named[o.GetTargetId()] {
				return nil
			}
			record.AsOf = nullable.Timestamp(asOf)
			return s.emit(record)
		})
}
