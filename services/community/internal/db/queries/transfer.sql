-- A table's statistics are stale during an import, so these lookups force their plan:
-- LIMIT keeps each one a probe of the primary key.

-- name: FindImportedRecords :many
SELECT found.kind, found.source_id, found.revision, found.target_id, found.as_of, found.removed, found.removed_from
FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@source_ids::text[]) AS source_id) AS wanted, LATERAL (
    SELECT r.kind, r.source_id, r.revision, r.target_id, r.as_of, r.removed, r.removed_from FROM imported_records r
    WHERE r.community_id = @community_id AND r.source = @source AND r.kind = wanted.kind AND r.source_id = wanted.source_id
    LIMIT 1
) AS found;

-- name: FindImportedTexts :many
SELECT found.kind, found.source_id, found.current_hash, found.imported_hash, found.as_of,
       found.category_id, found.created_at, found.source_url
FROM (SELECT unnest(@kinds::text[]) AS kind, unnest(@source_ids::text[]) AS source_id) AS wanted, LATERAL (
    SELECT x.kind, x.source_id, x.current_hash, x.imported_hash, x.as_of, x.category_id, x.created_at, x.source_url
    FROM imported_texts x
    WHERE x.community_id = @community_id AND x.source = @source AND x.kind = wanted.kind AND x.source_id = wanted.source_id
    LIMIT 1
) AS found;

-- The recursion steps from each source to the next along the primary key.
-- name: FindImportedTopics :many
WITH RECURSIVE sources AS (
    SELECT min(r.source) AS name FROM imported_records r WHERE r.community_id = @community_id
    UNION ALL
    SELECT (SELECT min(r.source) FROM imported_records r WHERE r.community_id = @community_id AND r.source > sources.name)
    FROM sources WHERE sources.name IS NOT NULL
)
SELECT found.source, found.source_id, found.revision, found.source_url, found.created_at
FROM sources, unnest(@source_ids::text[]) AS wanted, LATERAL (
    SELECT r.source, r.source_id, r.revision, t.source_url, t.created_at
    FROM imported_records r JOIN topics t ON t.id = r.target_id
    WHERE r.community_id = @community_id AND r.source = sources.name AND r.kind = 'post' AND r.source_id = wanted
    LIMIT 1
) AS found
ORDER BY found.source, found.source_id LIMIT 1000;

-- name: FindListedPosts :many
SELECT found.id, found.depth, found.deleted_at, found.topic_id, found.category_id, found.author_id,
       found.locked, found.solution_post_id, found.reply_count, found.last_position, found.last_activity_at
FROM unnest(@ids::uuid[]) AS wanted, LATERAL (
    SELECT p.id, p.depth, p.deleted_at, p.topic_id, t.category_id, t.author_id,
           t.locked, t.solution_post_id, t.reply_count, t.last_position, t.last_activity_at
    FROM posts p JOIN topics t ON t.id = p.topic_id
    WHERE same_community(p.community_id, @community_id) AND p.id = wanted AND p.listed AND t.deleted_at IS NULL
    LIMIT 1
) AS found;

-- name: FindGroupSlugs :many
SELECT slug FROM groups WHERE community_id = @community_id AND id = ANY(@ids::uuid[]);

-- name: CommunityHasContent :one
SELECT (EXISTS (SELECT FROM topics t WHERE t.community_id = @community_id AND t.deleted_at IS NULL)
    OR EXISTS (SELECT FROM articles a WHERE a.community_id = @community_id AND a.deleted_at IS NULL))::boolean;

-- name: ListImportTargets :many
SELECT c.id, c.slug, EXISTS (SELECT FROM category_groups cg WHERE cg.category_id = c.id) AS restricted
FROM categories c WHERE c.community_id = @community_id;

-- name: ListImportedArticles :many
SELECT a.id, a.slug, a.title, r.source, r.source_id
FROM imported_records r JOIN articles a ON a.id = r.target_id
WHERE r.community_id = @community_id AND r.kind = 'article' AND a.deleted_at IS NULL
  AND r.target_id >= @after AND (r.target_id > @after OR r.source > @after_source)
ORDER BY r.target_id, r.source LIMIT @row_limit;

-- name: InsertGroupIfFree :execrows
INSERT INTO groups (id, community_id, slug, name) VALUES (@id, @community_id, @slug, @name) ON CONFLICT (community_id, slug) DO NOTHING;

-- name: CopyImportedRecords :copyfrom
INSERT INTO imported_records (community_id, source, kind, source_id, revision, target_id, text_hash, as_of, removed, removed_from)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: CopyActors :copyfrom
INSERT INTO actors (id, kind, community_id, name) VALUES ($1, $2, $3, $4);

-- name: CopyTopics :copyfrom
INSERT INTO topics (
    id, community_id, category_id, author_id, slug, title, locked, solution_post_id, reply_count, last_position,
    created_at, last_activity_at, source_name, source_id, source_url, source_license, tags)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: CopyPosts :copyfrom
INSERT INTO posts (
    id, community_id, topic_id, position, parent_post_id, depth, author_id, content,
    approved_by, edited_by_approver, via_network, created_at, edited_at, deleted_at, version, license)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16);

-- name: HasImportedLock :one
SELECT EXISTS (SELECT FROM imported_records WHERE community_id = @community_id AND source = @source AND kind = 'lock' AND target_id = @target_id);

-- name: CopyArticles :copyfrom
INSERT INTO articles (id, community_id, category_id, author_id, slug, title, content, created_at, updated_at, version)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: ReviseArticle :execrows
UPDATE articles SET title = @title, content = @content, category_id = @category_id, updated_at = @updated_at,
    edited_by = NULL, deleted_at = NULL, version = @version
WHERE community_id = @community_id AND id = @id;

-- name: MoveArticle :exec
UPDATE articles SET category_id = @category_id::uuid, version = @version WHERE community_id = @community_id AND id = @id;

-- name: MoveTopic :exec
UPDATE topics SET category_id = @category_id WHERE same_community(community_id, @community_id) AND id = @id;

-- name: RevisePost :exec
UPDATE posts SET content = @content, edited_at = @edited_at::timestamptz, edited_by = NULL, version = @version
WHERE same_community(community_id, @community_id) AND id = @id AND content <> @content;

-- name: RetitleTopic :execrows
UPDATE topics SET title = @title WHERE same_community(community_id, @community_id) AND id = @id AND title <> @title;

-- name: AttributeTopic :exec
UPDATE topics SET source_name = @source_name, source_id = @source_id, source_url = @source_url, source_license = @source_license
WHERE same_community(community_id, @community_id) AND id = @id;

-- name: ReviseImportedRecord :batchexec
UPDATE imported_records SET
    revision = @revision, target_id = @target_id, text_hash = @text_hash, as_of = @as_of, removed = @removed, removed_from = @removed_from
WHERE community_id = @community_id AND source = @source AND kind = @kind AND source_id = @source_id;

-- name: AdvanceTopic :batchexec
UPDATE topics SET
    locked = @locked, solution_post_id = @solution_post_id,
    reply_count = @reply_count, last_position = @last_position, last_activity_at = @last_activity_at
WHERE same_community(community_id, @community_id) AND id = @id;

-- name: StampThreads :exec
UPDATE posts SET version = @version
WHERE same_community(community_id, @community_id) AND topic_id = ANY(@topic_ids::uuid[]) AND deleted_at IS NULL;
