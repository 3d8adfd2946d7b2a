-- name: ListContentVersions :many
SELECT v.community_id, v.version, c.language FROM content_versions v JOIN communities c ON c.id = v.community_id
WHERE v.community_id > @after ORDER BY v.community_id LIMIT 10000;

-- name: GetContentVersion :one
SELECT version FROM content_versions WHERE community_id = @community_id;

-- name: GetFeedHead :one
SELECT v.version, c.slug, c.language FROM content_versions v JOIN communities c ON c.id = v.community_id WHERE v.community_id = @community_id;

-- name: ListChanges :many
SELECT id, version, bytes FROM (
    (SELECT p.id, p.version, octet_length(p.content) AS bytes FROM posts p
     WHERE p.community_id = @community_id AND (p.version, p.id) > (@after_version::bigint, @after_id::uuid)
     ORDER BY p.version, p.id LIMIT @row_limit)
    UNION ALL
    (SELECT r.id, r.version, octet_length(r.content) AS bytes FROM articles r
     WHERE r.community_id = @community_id AND (r.version, r.id) > (@after_version::bigint, @after_id::uuid)
     ORDER BY r.version, r.id LIMIT @row_limit)
) AS changes
ORDER BY version, id LIMIT @row_limit;

-- name: ListPostDocuments :many
SELECT p.id, p.topic_id, p.content, p.author_id, p.created_at, p.deleted_at,
       t.slug, t.title, t.category_id, t.solution_post_id, t.duplicate_of, a.label AS author, a.kind AS author_kind
FROM posts p JOIN topics t ON t.id = p.topic_id JOIN actors a ON a.id = p.author_id
WHERE same_community(p.community_id, @community_id) AND p.id = ANY(@ids::uuid[]);

-- name: ListArticleDocuments :many
SELECT sqlc.embed(r), a.label AS author, a.kind AS author_kind
FROM articles r JOIN actors a ON a.id = r.author_id
WHERE same_community(r.community_id, @community_id) AND r.id = ANY(@ids::uuid[]);
