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
       t.slug, t.title, t.category_id, t.solution_post_id, t.duplicate_of, t.tags, a.label AS author, a.kind AS author_kind
FROM posts p JOIN topics t ON t.id = p.topic_id JOIN actors a ON a.id = p.author_id
WHERE same_community(p.community_id, @community_id) AND p.id = ANY(@ids::uuid[]);

-- name: ListArticleDocuments :many
SELECT sqlc.embed(r), a.label AS author, a.kind AS author_kind
FROM articles r JOIN actors a ON a.id = r.author_id
WHERE same_community(r.community_id, @community_id) AND r.id = ANY(@ids::uuid[]);

-- The last row is the total, and has no week. A topic that was posted with its solution has waited for nobody.
-- name: DescribeActivity :many
WITH opened AS MATERIALIZED (
    SELECT date_trunc('week', t.created_at, 'UTC') AS week, CASE WHEN t.answer_count > 0 THEN (
        SELECT extract(epoch FROM p.created_at - t.created_at) FROM posts p
        WHERE p.topic_id = t.id AND p.position > 0 AND is_answer(p, t) AND (p.author_id <> t.author_id OR p.created_at > t.created_at + interval '5 seconds')
        ORDER BY p.created_at LIMIT 1) END AS seconds
    FROM topics t
    WHERE t.community_id = @community_id AND t.deleted_at IS NULL AND t.last_activity_at >= @since AND t.created_at >= @since)
SELECT coalesce(week, 'epoch')::timestamptz AS week, count(*)::integer AS topics_opened, count(seconds)::integer AS answered,
       coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY greatest(seconds, 0)) FILTER (WHERE seconds IS NOT NULL), 0)::integer AS median_seconds
FROM opened GROUP BY ROLLUP (opened.week) ORDER BY opened.week NULLS LAST;

-- name: CountDeflections :exec
INSERT INTO standings AS s (answer_id, community_id, deflections)
SELECT given.id, @community_id, count(*) FROM (SELECT unnest(@ids::uuid[]) AS id) AS given
WHERE EXISTS (SELECT FROM posts p WHERE p.id = given.id AND same_community(p.community_id, @community_id) AND p.deleted_at IS NULL)
   OR EXISTS (SELECT FROM articles r WHERE r.id = given.id AND same_community(r.community_id, @community_id) AND r.deleted_at IS NULL)
GROUP BY given.id ORDER BY given.id
ON CONFLICT (answer_id) DO UPDATE SET deflections = s.deflections + excluded.deflections;
