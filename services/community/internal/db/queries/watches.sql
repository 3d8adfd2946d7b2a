-- name: WatchCategory :exec
INSERT INTO category_watches (category_id, user_id) VALUES (@category_id, @user_id) ON CONFLICT DO NOTHING;

-- name: UnwatchCategory :exec
DELETE FROM category_watches WHERE category_id = @category_id AND user_id = @user_id;

-- name: WatchesCategory :one
SELECT EXISTS (SELECT FROM category_watches WHERE category_id = @category_id AND user_id = @user_id);

-- name: WatchTag :exec
INSERT INTO tag_watches (community_id, tag, user_id) VALUES (@community_id, @tag, @user_id) ON CONFLICT DO NOTHING;

-- name: UnwatchTag :exec
DELETE FROM tag_watches WHERE community_id = @community_id AND tag = @tag AND user_id = @user_id;

-- name: WatchesTag :one
SELECT EXISTS (SELECT FROM tag_watches WHERE community_id = @community_id AND tag = @tag AND user_id = @user_id);

-- name: ListCategoryWatchers :many
SELECT user_id FROM category_watches WHERE category_id = @category_id AND created_at <= @at;

-- name: ListTagWatchers :many
SELECT DISTINCT user_id FROM tag_watches WHERE community_id = @community_id AND tag = ANY(@tags::text[]) AND created_at <= @at;

-- name: SetTopicWatch :exec
INSERT INTO topic_watches AS w (topic_id, user_id, watching) VALUES (@topic_id, @user_id, @watching)
ON CONFLICT (topic_id, user_id) DO UPDATE SET watching = excluded.watching WHERE w.watching <> excluded.watching;

-- name: WatchesTopic :one
SELECT coalesce(
    (SELECT w.watching FROM topic_watches w WHERE w.topic_id = @topic_id AND w.user_id = @user_id),
    EXISTS (
        SELECT FROM posts p WHERE p.topic_id = @topic_id AND p.deleted_at IS NULL
          AND p.author_id = ANY(ARRAY(SELECT a.id FROM actors a WHERE a.id = @user_id OR a.owner_id = @user_id))))::boolean;

-- It lists those who were watching at a moment.
-- name: ListTopicWatchers :many
SELECT u.id AS user_id FROM posts p JOIN actors a ON a.id = p.author_id JOIN users u ON u.id = coalesce(a.owner_id, a.id)
WHERE p.topic_id = @topic_id AND p.deleted_at IS NULL AND p.created_at <= @at
UNION
SELECT w.user_id FROM topic_watches w WHERE w.topic_id = @topic_id AND w.watching AND w.created_at <= @at
EXCEPT
SELECT w.user_id FROM topic_watches w WHERE w.topic_id = @topic_id AND NOT w.watching;

-- name: DeleteWatches :exec
WITH of_tags AS (DELETE FROM tag_watches t WHERE t.user_id = @user_id AND t.community_id = @community_id)
DELETE FROM category_watches w USING categories o WHERE w.user_id = @user_id AND o.id = w.category_id AND o.community_id = @community_id;
