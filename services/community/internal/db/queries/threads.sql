-- name: InsertTopic :one
INSERT INTO topics (id, community_id, category_id, author_id, slug, title, tags, created_at, last_activity_at)
SELECT @id, @community_id, @category_id, @author_id, @slug, @title, @tags, moment, moment FROM clock_timestamp() AS moment
RETURNING *;

-- name: GetTopic :one
SELECT sqlc.embed(t), a.label AS author
FROM topics t JOIN actors a ON a.id = t.author_id
WHERE same_community(t.community_id, @community_id) AND t.deleted_at IS NULL AND t.id = coalesce(
    sqlc.narg(id)::uuid, (SELECT s.id FROM topics s WHERE s.community_id = @community_id AND s.slug = @slug));

-- A reply is dated after all else in its thread, even if the clock has been set back.
-- name: AllocateReplyPosition :exec
UPDATE topics SET
    reply_count = reply_count + 1,
    last_position = last_position + 1,
    last_activity_at = greatest(clock_timestamp(), last_activity_at)
WHERE same_community(community_id, @community_id) AND id = @id;

-- The post takes its position and its time from the topic, which has just been inserted or has allocated them.
-- name: InsertPost :exec
INSERT INTO posts (id, community_id, topic_id, position, parent_post_id, depth, author_id, content, via_network, approved_by, edited_by_approver, created_at, version)
SELECT @id, @community_id, t.id, t.last_position, @parent_post_id, @depth, @author_id, @content, @via_network, @approved_by, @edited_by_approver, t.last_activity_at, @version
FROM topics t WHERE t.id = @topic_id;

-- name: GetPost :one
SELECT sqlc.embed(p), sqlc.embed(t)
FROM posts p JOIN topics t ON t.id = p.topic_id
WHERE same_community(p.community_id, @community_id) AND p.id = @id AND p.deleted_at IS NULL;

-- Here and in WalkReplies, a subquery hides the number of ids from the planner, which then keeps one plan.
-- Planning each call took longer than running it.
-- name: ListPostsByID :many
SELECT sqlc.embed(p), a.label AS author, a.kind AS author_kind, a.owner_id AS author_owner_id, approver.label AS approver
FROM posts p JOIN actors a ON a.id = p.author_id LEFT JOIN actors approver ON approver.id = p.approved_by
WHERE same_community(p.community_id, @community_id) AND p.id = ANY((SELECT @ids::uuid[])::uuid[]) AND p.listed
ORDER BY p.position > 0, p.created_at, p.position;

-- name: SetSolution :exec
UPDATE topics SET solution_post_id = @solution_post_id WHERE same_community(community_id, @community_id) AND id = @id;

-- name: StampPosts :exec
UPDATE posts SET version = @version WHERE same_community(community_id, @community_id) AND id = ANY(@ids::uuid[]);

-- name: StampThread :exec
UPDATE posts SET version = @version WHERE same_community(community_id, @community_id) AND topic_id = @topic_id AND deleted_at IS NULL;

-- WalkReplies steps along the index from a cursor, so that a page's cost depends only on its length.
-- It skips the solution, and stops at the first reply over the budget, unless that is the page's first reply.
-- The recursive step has no filter, because a planner that expected few matches would sort the rest of the thread at each step.
-- name: WalkReplies :many
WITH RECURSIVE walk AS (
    SELECT @topic_id::uuid AS id, @after_time::timestamptz AS created_at, @after_position::integer AS position, false AS shown, 0 AS replies,
           (SELECT sum(pinned.chars + @chars_per_post::integer) FROM posts pinned WHERE pinned.id = ANY((SELECT @pinned_ids::uuid[])::uuid[]))::integer AS page_chars
    UNION ALL
    SELECT next.id, next.created_at, next.position, next.shown, walk.replies + next.shown::integer, walk.page_chars + next.shown::integer * next.chars
    FROM walk, LATERAL (
        SELECT p.id, p.created_at, p.position, p.chars + @chars_per_post::integer AS chars,
               same_community(p.community_id, @community_id) AND p.listed AND p.id <> ALL(@pinned_ids::uuid[]) AS shown
        FROM posts p WHERE p.topic_id = @topic_id AND (p.created_at, p.position) > (walk.created_at, walk.position)
        ORDER BY p.created_at, p.position LIMIT 1
    ) AS next
    WHERE walk.page_chars <= @max_chars::integer OR walk.replies < 2
)
SELECT id, created_at, position, page_chars FROM walk WHERE shown ORDER BY replies;

-- name: ListTopics :many
SELECT sqlc.embed(t), a.label AS author
FROM topics t JOIN actors a ON a.id = t.author_id
WHERE t.community_id = @community_id AND t.deleted_at IS NULL AND t.category_id = ANY(@category_ids::uuid[])
  AND (t.last_activity_at, t.id) < (@before::timestamptz, @before_id::uuid)
  AND t.last_activity_at >= coalesce(sqlc.narg(since)::timestamptz, '-infinity')
  AND (sqlc.narg(principal_id)::uuid IS NULL OR t.author_id = ANY(ARRAY(
      SELECT o.id FROM actors o WHERE o.id = sqlc.narg(principal_id) OR o.owner_id = sqlc.narg(principal_id))))
  AND (@tag::text = '' OR t.tags <> '{}' AND t.tags @> ARRAY[@tag::text])
  AND CASE @status::text
      WHEN 'unanswered' THEN t.answer_count = 0 AND t.duplicate_of IS NULL
      WHEN 'unsolved' THEN t.solution_post_id IS NULL AND t.duplicate_of IS NULL
      WHEN 'solved' THEN t.solution_post_id IS NOT NULL
      ELSE true END
ORDER BY t.last_activity_at DESC, t.id DESC LIMIT @row_limit;

-- A member and their personal agents count as one.
-- name: HasRepliesByOthers :one
SELECT EXISTS (
    SELECT FROM posts p JOIN actors a ON a.id = p.author_id
    WHERE p.community_id = @community_id AND p.topic_id = @topic_id AND p.position > 0 AND p.deleted_at IS NULL
      AND coalesce(a.owner_id, a.id) <> @principal_id::uuid);
