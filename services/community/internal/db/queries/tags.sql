-- With an OR in place of the union, a prepared plan could not use the index to find the named tags.
-- name: ListTags :many
SELECT tag::text AS name, count(*)::integer AS count FROM (
    SELECT t.community_id, t.category_id, t.tags FROM tagged t WHERE sqlc.narg(names)::text[] IS NULL
    UNION ALL
    SELECT t.community_id, t.category_id, t.tags FROM tagged t WHERE t.tags && sqlc.narg(names)::text[]
) AS x, unnest(x.tags) AS tag
WHERE x.community_id = @community_id::uuid AND (x.category_id IS NULL OR x.category_id = ANY(@category_ids::uuid[]))
  AND (sqlc.narg(names)::text[] IS NULL OR tag = ANY(sqlc.narg(names)::text[]))
GROUP BY tag HAVING count(*) < @after_count::bigint OR count(*) = @after_count::bigint AND tag > @after_name::text
ORDER BY count(*) DESC, tag LIMIT @row_limit;

-- name: IsTagInUse :one
SELECT EXISTS (
    SELECT FROM tagged x
    WHERE x.community_id = @community_id AND (x.category_id IS NULL OR x.category_id = ANY(@category_ids::uuid[]))
      AND x.tags @> ARRAY[@tag::text]);

-- name: RenameTag :exec
WITH its_topics AS (
    UPDATE topics t SET tags = replace_tag(t.tags, @former::text, @name::text)
    WHERE t.community_id = @community_id AND t.tags <> '{}' AND t.tags @> ARRAY[@former::text] RETURNING t.id),
their_posts AS (
    UPDATE posts p SET version = @version WHERE p.topic_id = ANY(ARRAY(SELECT its_topics.id FROM its_topics)) AND p.deleted_at IS NULL),
its_articles AS (
    UPDATE articles r SET tags = replace_tag(r.tags, @former::text, @name::text), version = @version
    WHERE r.community_id = @community_id AND r.tags @> ARRAY[@former::text]),
its_watches AS (DELETE FROM tag_watches w WHERE w.community_id = @community_id AND w.tag = @former::text RETURNING w.user_id, w.created_at)
INSERT INTO tag_watches (community_id, tag, user_id, created_at)
SELECT @community_id, @name::text, its_watches.user_id, its_watches.created_at FROM its_watches
ON CONFLICT DO NOTHING;

-- name: ListTagsOf :many
SELECT id, tags FROM tagged WHERE same_community(community_id, @community_id) AND id = ANY(@ids::uuid[]);

-- The id is a topic's or an article's.
-- name: SetTags :batchexec
WITH its_posts AS (
    UPDATE posts p SET version = @version WHERE same_community(p.community_id, @community_id) AND p.topic_id = @id AND p.deleted_at IS NULL),
article AS (
    UPDATE articles r SET tags = @tags, version = @version
    WHERE same_community(r.community_id, @community_id) AND r.id = @id AND r.deleted_at IS NULL)
UPDATE topics t SET tags = @tags WHERE same_community(t.community_id, @community_id) AND t.id = @id AND t.deleted_at IS NULL;
