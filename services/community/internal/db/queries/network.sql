-- name: GetNetworkVersion :one
SELECT version FROM network_version;

-- name: ListNetwork :many
SELECT c.id, c.slug, c.network, o.id AS category_id, o.slug AS category_slug
FROM network_communities c LEFT JOIN open_categories o ON o.community_id = c.id
ORDER BY c.id, o.created_at;

-- name: ListNetworkCommunities :many
SELECT * FROM network_communities c
WHERE c.slug > @after AND concat_ws(' ', c.slug, c.name, c.description) ~ ALL(@patterns::text[])
ORDER BY c.slug LIMIT @row_limit;

-- name: ListOpenCategories :many
SELECT * FROM open_categories WHERE community_id = ANY(@community_ids::uuid[]) ORDER BY created_at, id;

-- It searches across communities, so it returns only the community's slug and no content.
-- name: FindCommunityOfThread :one
SELECT c.slug FROM network_communities c
WHERE c.id IN (SELECT t.community_id FROM topics t WHERE t.id = @id UNION ALL SELECT r.community_id FROM articles r WHERE r.id = @id);

-- name: ListAnswers :many
SELECT id, position, chars FROM posts
WHERE community_id = @community_id AND topic_id = @topic_id AND author_id <> @asker_id AND deleted_at IS NULL AND position > @after
ORDER BY position LIMIT @row_limit;
