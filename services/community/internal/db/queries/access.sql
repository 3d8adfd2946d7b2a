-- name: FindKey :one
SELECT id, actor_id, kind, scopes,
       (last_used_at IS NULL OR last_used_at < now() - interval '1 minute')::boolean AS use_is_news
FROM keys
WHERE hash = @hash AND (expires_at IS NULL OR expires_at > now());

-- name: RecordKeyUse :exec
UPDATE keys SET last_used_at = now() WHERE id = @id;

-- GetStanding says where an actor, or with no id a stranger, stands in a community, or with no slug in none.
-- name: GetStanding :one
SELECT a.kind, a.label,
       coalesce(u.operator, false)::boolean AS operator,
       coalesce(CASE a.kind WHEN 'person' THEN u.deactivated_at IS NULL ELSE NOT g.disabled END, false)::boolean AS active,
       g.community_id AS agent_community_id, g.role AS agent_role, g.scopes, g.auto_approve,
       c.id AS community_id, c.visibility, c.network, c.auto_join,
       m.role AS member_role,
       (m.role IS NOT NULL AND coalesce(m.last_seen_at < now() - interval '1 minute', true))::boolean AS visit_is_news,
       EXISTS (SELECT FROM current_bans b WHERE b.community_id = c.id AND b.user_id = a.id) AS banned
FROM (SELECT 1) AS always
LEFT JOIN actors a ON a.id = sqlc.narg(actor_id)
LEFT JOIN users u ON u.id = a.id
LEFT JOIN agents g ON g.id = a.id
LEFT JOIN communities c ON c.slug = @community
LEFT JOIN members m ON m.community_id = c.id AND m.user_id = a.id;

-- It passes over a locked row, so that authentication never waits for a write.
-- name: RecordVisit :exec
UPDATE members SET last_seen_at = now()
WHERE (community_id, user_id) IN (
    SELECT m.community_id, m.user_id FROM members m
    WHERE m.community_id = @community_id AND m.user_id = @user_id FOR NO KEY UPDATE SKIP LOCKED);

-- name: ListVisibleCategories :many
SELECT c.id, c.slug
FROM categories c
WHERE c.community_id = @community_id AND (
    @sees_all::boolean
    OR NOT EXISTS (SELECT FROM category_groups cg WHERE cg.category_id = c.id)
    OR EXISTS (
        SELECT FROM category_groups cg JOIN group_members gm USING (group_id)
        WHERE cg.category_id = c.id AND gm.actor_id = sqlc.narg(member_id)))
ORDER BY c.created_at, c.id;
