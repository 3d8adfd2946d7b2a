-- The topic's own duplicates go with it. Nothing changes if that would make a topic a duplicate of itself.
-- name: MarkDuplicate :exec
WITH original AS (
    SELECT coalesce(o.duplicate_of, o.id) AS id FROM topics o
    WHERE same_community(o.community_id, @community_id) AND o.id = @original_id AND o.deleted_at IS NULL),
changed AS (
    UPDATE topics t SET duplicate_of = original.id FROM original
    WHERE (t.id = @id OR t.duplicate_of = @id) AND original.id <> @id AND t.deleted_at IS NULL
    RETURNING t.id)
UPDATE posts p SET version = @version WHERE p.id = ANY(ARRAY(SELECT changed.id FROM changed));

-- name: UnmarkDuplicate :exec
WITH changed AS (UPDATE topics t SET duplicate_of = NULL WHERE same_community(t.community_id, @community_id) AND t.id = @id)
UPDATE posts p SET version = @version WHERE same_community(p.community_id, @community_id) AND p.id = @id;
