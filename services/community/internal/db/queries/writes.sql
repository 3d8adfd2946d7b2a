-- name: LockCommunity :one
SELECT version FROM content_versions WHERE community_id = @community_id FOR UPDATE;

-- name: LockAccount :exec
SELECT FROM actors WHERE id = @id FOR NO KEY UPDATE;

-- name: SetContentVersion :exec
UPDATE content_versions SET version = @version WHERE community_id = @community_id;

-- These find each base slug, even if erased, and its numbered forms that are not erased. ':' is the character after '9'.
-- name: ListTakenTopicSlugs :many
SELECT taken.slug FROM unnest(@bases::text[]) AS base, LATERAL (
    SELECT t.slug FROM topics t WHERE t.community_id = @community_id AND t.slug = base
    UNION ALL
    SELECT base FROM topics t WHERE t.community_id = @community_id AND t.slug = erased_slug(@community_id, base)
    UNION ALL
    SELECT base FROM former_slugs f WHERE f.community_id = @community_id AND f.slug = erased_slug(@community_id, base)
    UNION ALL
    SELECT t.slug FROM topics t WHERE t.community_id = @community_id AND t.slug >= base || '-0' AND t.slug < base || '-:'
) AS taken;

-- name: ListTakenArticleSlugs :many
SELECT taken.slug FROM unnest(@bases::text[]) AS base, LATERAL (
    SELECT a.slug FROM articles a WHERE a.community_id = @community_id AND a.slug = base
    UNION ALL
    SELECT base FROM articles a WHERE a.community_id = @community_id AND a.slug = erased_slug(@community_id, base)
    UNION ALL
    SELECT base FROM former_slugs f WHERE f.community_id = @community_id AND f.slug = erased_slug(@community_id, base)
    UNION ALL
    SELECT a.slug FROM articles a WHERE a.community_id = @community_id AND a.slug >= base || '-0' AND a.slug < base || '-:'
) AS taken;

-- It includes the posts of the author's personal agents, whose labels have the author's name.
-- name: StampAuthorsContent :exec
WITH articles_too AS (
    UPDATE articles a SET version = @version WHERE a.community_id = @community_id AND a.author_id = @author_id AND a.deleted_at IS NULL)
UPDATE posts p SET version = @version
WHERE p.community_id = @community_id AND p.deleted_at IS NULL
  AND p.author_id = ANY(ARRAY(SELECT o.id FROM actors o WHERE o.id = @author_id OR o.owner_id = @author_id));
