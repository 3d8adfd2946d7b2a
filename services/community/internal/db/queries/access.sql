-- name: RecordKeyUse :exec
UPDATE keys SET last_used_at = now() WHERE id = @id;

-- GetStanding loads an actor's account, key, role, ban and groups in a community (in none if the slug is empty).
-- The actor is given by id or by a valid key, or else is anonymous. Every request runs it, so it is a single query.
-- For a personal agent, the account, the membership, the ban and the groups are its owner's.
-- name: GetStanding :one
SELECT k.id AS key_id, k.kind AS key_kind, k.scopes AS key_scopes,
       coalesce(k.last_used_at < now() - interval '1 minute', true)::boolean AS last_used_is_stale,
       a.id AS actor_id, a.label, a.owner_id,
       coalesce(u.operator AND a.kind = 'person', false)::boolean AS operator,
       coalesce(u.deactivated_at IS NULL AND (a.kind = 'person' OR NOT g.disabled AND (a.owner_id IS NULL OR EXISTS (
           SELECT FROM acting_members own JOIN communities home ON home.id = own.community_id
           WHERE own.community_id = a.community_id AND own.user_id = a.owner_id AND home.personal_agents <> 'off'
       ))), false)::boolean AS active,
       g.community_id AS agent_community_id, g.role AS agent_role, g.scopes, g.auto_approve,
       c.id AS community_id, c.visibility, c.network, c.auto_join, c.personal_agents, c.record_questions, c.secrets,
       (SELECT coalesce(max(w.version), 0) FROM withdrawals w WHERE w.community_id = c.id)::bigint AS withdrawn_version,
       m.role AS member_role,
       (a.owner_id IS NULL AND m.role IS NOT NULL AND coalesce(m.last_seen_at < now() - interval '1 minute', true))::boolean
           AS last_seen_is_stale,
       EXISTS (SELECT FROM current_bans b WHERE b.community_id = c.id AND b.user_id = u.id) AS banned,
       EXISTS (SELECT FROM actors owned WHERE owned.owner_id = a.id AND owned.community_id = c.id) AS owns_agents,
       listed.ids::uuid[] AS category_ids, listed.slugs::text[] AS category_slugs,
       listed.restricted::boolean[] AS category_restricted, listed.granted::boolean[] AS category_granted
FROM (SELECT 1) AS always
LEFT JOIN keys k ON k.hash = sqlc.narg(key_hash) AND (k.expires_at IS NULL OR k.expires_at > now())
LEFT JOIN actors a ON a.id = coalesce(sqlc.narg(actor_id)::uuid, k.actor_id)
LEFT JOIN users u ON u.id = coalesce(a.owner_id, a.id)
LEFT JOIN agents g ON g.id = a.id
LEFT JOIN communities c ON c.slug = @community
LEFT JOIN members m ON m.community_id = c.id AND m.user_id = u.id
CROSS JOIN LATERAL (
    SELECT array_agg(one.id) AS ids, array_agg(one.slug) AS slugs, array_agg(one.restricted) AS restricted, array_agg(one.granted) AS granted
    FROM (
        SELECT o.id, o.slug,
               EXISTS (SELECT FROM category_groups cg WHERE cg.category_id = o.id) AS restricted,
               EXISTS (
                   SELECT FROM category_groups cg JOIN groups gr ON gr.id = cg.group_id
                   WHERE cg.category_id = o.id AND (gr.provider_groups && u.provider_groups OR EXISTS (
                       SELECT FROM group_members gm WHERE gm.group_id = gr.id AND gm.actor_id = coalesce(a.owner_id, a.id)))) AS granted
        FROM categories o WHERE o.community_id = c.id ORDER BY o.created_at, o.id
    ) AS one
) AS listed;

-- It skips a locked row, so that authentication never waits for a write.
-- name: RecordVisit :exec
UPDATE members SET last_seen_at = now()
WHERE (community_id, user_id) IN (
    SELECT m.community_id, m.user_id FROM members m
    WHERE m.community_id = @community_id AND m.user_id = @user_id FOR NO KEY UPDATE SKIP LOCKED);
