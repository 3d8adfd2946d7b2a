-- name: ImportStandings :exec
INSERT INTO standings AS s (answer_id, community_id, imported_count, confirmed_at)
SELECT given.answer_id, @community_id, given.helpful_count, nullif(given.confirmed_at, 'epoch')
FROM (SELECT unnest(@answer_ids::uuid[]) AS answer_id, unnest(@helpful_counts::integer[]) AS helpful_count,
             unnest(@confirmation_times::timestamptz[]) AS confirmed_at) AS given
WHERE coalesce((SELECT p.deleted_at IS NULL FROM posts p WHERE p.id = given.answer_id),
               (SELECT r.deleted_at IS NULL FROM articles r WHERE r.id = given.answer_id))
ON CONFLICT (answer_id) DO UPDATE
SET imported_count = excluded.imported_count, confirmed_at = greatest(s.confirmed_at, excluded.confirmed_at);

-- name: DeleteImportedRatings :exec
DELETE FROM ratings r WHERE r.answer_id = ANY(@answer_ids::uuid[]) AND r.rating = 'outdated' AND EXISTS (
    SELECT FROM imported_records x
    WHERE x.community_id = @community_id AND x.source = @source AND x.kind = 'author' AND x.target_id = r.rater_id);

-- A confirmation here settles an earlier rating from elsewhere too.
-- name: ImportOutdatedRating :batchexec
INSERT INTO ratings (answer_id, rater_id, rating, note, note_is_public, rated_at)
SELECT s.answer_id, @rater_id, 'outdated', @note, @note_is_public, @rated_at FROM standings s
WHERE s.answer_id = @answer_id AND (s.confirmed_at IS NULL OR s.confirmed_at < @rated_at)
ON CONFLICT DO NOTHING;
