-- name: GetMember :one
SELECT sqlc.embed(m), a.name, u.handle, u.email, (u.deactivated_at IS NOT NULL)::boolean AS deactivated
FROM members m JOIN users u ON u.id = m.user_id JOIN actors a ON a.id = m.user_id
WHERE m.community_id = @community_id AND m.user_id = @user_id;

-- name: ListMembers :many
SELECT sqlc.embed(m), a.name, u.handle, u.email, (u.deactivated_at IS NOT NULL)::boolean AS deactivated
FROM members m JOIN users u ON u.id = m.user_id JOIN actors a ON a.id = m.user_id
WHERE m.community_id = @community_id AND m.user_id > @after
  AND (a.name ~ @pattern::text OR u.handle ~ @pattern::text OR @by_email::boolean AND u.email ~ @pattern::text)
ORDER BY m.user_id LIMIT @row_limit;

-- name: InsertMember :execrows
INSERT INTO members (community_id, user_id, role) VALUES (@community_id, @user_id, @role) ON CONFLICT DO NOTHING;

-- name: SetMemberRole :exec
UPDATE members SET role = @role WHERE community_id = @community_id AND user_id = @user_id;

-- name: DeleteMember :exec
DELETE FROM members WHERE community_id = @community_id AND user_id = @user_id;

-- name: HasOtherActiveOwner :one
SELECT EXISTS (SELECT FROM acting_members WHERE community_id = @community_id AND user_id <> @user_id AND role = 'owner');

-- name: GetProfile :one
SELECT sqlc.embed(a), u.email, u.handle, u.avatar_url,
       m.role AS member_role, m.joined_at, m.last_seen_at, g.role AS agent_role, used.last_used_at AS agent_seen_at,
       EXISTS (SELECT FROM current_bans b WHERE b.community_id = @community_id AND b.user_id = a.id) AS banned
FROM actors a
LEFT JOIN users u ON u.id = a.id
LEFT JOIN members m ON m.community_id = @community_id AND m.user_id = a.id
LEFT JOIN agents g ON g.id = a.id
LEFT JOIN keys used ON used.id = (
    SELECT k.id FROM keys k WHERE k.actor_id = g.id ORDER BY k.last_used_at DESC NULLS LAST LIMIT 1)
WHERE a.id = @id AND (a.community_id IS NULL OR a.community_id = @community_id);

-- name: ListGroupsOfActor :many
SELECT g.slug, g.name FROM groups g
WHERE g.community_id = @community_id AND (
    EXISTS (SELECT FROM group_members gm WHERE gm.group_id = g.id AND gm.actor_id = @actor_id)
    OR EXISTS (
        SELECT FROM members m JOIN users u ON u.id = m.user_id
        WHERE m.community_id = g.community_id AND m.user_id = @actor_id AND u.provider_groups && g.provider_groups))
ORDER BY g.slug;

-- name: CountContributions :one
SELECT count(*) FILTER (WHERE p.position = 0)::integer AS topics,
       count(*) FILTER (WHERE p.position > 0)::integer AS replies,
       count(*) FILTER (WHERE p.id = t.solution_post_id)::integer AS solutions
FROM posts p JOIN topics t ON t.id = p.topic_id
WHERE p.community_id = @community_id AND p.author_id = @author_id AND p.deleted_at IS NULL
  AND t.category_id = ANY(@category_ids::uuid[]);

-- name: ListRecentTopicsOfAuthor :many
SELECT id, slug, title, created_at FROM topics
WHERE community_id = @community_id AND author_id = @author_id AND deleted_at IS NULL AND category_id = ANY(@category_ids::uuid[])
ORDER BY created_at DESC LIMIT 10;
