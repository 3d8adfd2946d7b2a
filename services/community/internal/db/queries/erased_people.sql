-- Locking the communities in order of id prevents a deadlock, and keeps two owners from leaving at once.
-- name: LockCommunitiesOfMember :many
SELECT c.id, c.slug, m.role FROM content_versions v JOIN communities c ON c.id = v.community_id
JOIN members m ON m.community_id = c.id AND m.user_id = @user_id
ORDER BY c.id FOR UPDATE OF v;

-- name: ListLabelsOfPerson :many
SELECT id, label FROM actors WHERE id = @user_id OR owner_id = @user_id;

-- name: AnonymiseAgents :exec
UPDATE actors SET name = 'agent' WHERE owner_id = @user_id::uuid;

-- A ban goes on for the address's hash, or erasing an account would end it.
-- name: KeepBansOfAddress :exec
INSERT INTO pending_bans (email_hash, community_id, reason, until, banned_by, created_at)
SELECT email_hash(@email::text), b.community_id, b.reason, b.until, b.banned_by, b.created_at FROM current_bans b
WHERE b.user_id = @user_id AND @email::text <> ''
ON CONFLICT DO NOTHING;

-- name: EraseAccount :exec
WITH of_identities AS (DELETE FROM identities x WHERE x.user_id = @user_id),
of_provider AS (DELETE FROM provisioned_users x WHERE x.user_id = @user_id),
of_claims AS (DELETE FROM author_addresses x WHERE x.user_id = @user_id OR x.email_hash = email_hash(@email::text) AND (
    SELECT v.email_verified FROM users v WHERE v.id = @user_id) RETURNING x.author_id, x.user_id),
of_former_names AS (UPDATE actors a SET name = 'Former member' FROM of_claims WHERE a.id = of_claims.author_id AND of_claims.user_id IS NOT NULL),
of_links AS (DELETE FROM account_links x WHERE x.user_id = @user_id),
of_mails AS (DELETE FROM mails x WHERE x.user_id = @user_id),
of_invites AS (DELETE FROM invites x WHERE x.email = @email::text AND x.email <> '' OR x.used_by = @user_id),
of_notifications AS (DELETE FROM notifications x WHERE x.user_id = @user_id),
of_categories AS (DELETE FROM category_watches x WHERE x.user_id = @user_id),
of_topics AS (DELETE FROM topic_watches x WHERE x.user_id = @user_id),
of_tags AS (DELETE FROM tag_watches x WHERE x.user_id = @user_id),
of_groups AS (DELETE FROM group_members x WHERE x.actor_id = @user_id),
of_communities AS (DELETE FROM members x WHERE x.user_id = @user_id),
of_keys AS (DELETE FROM notices x WHERE x.event = 'key.revoked' AND (x.requester_id = @user_id OR x.community_id IS NULL AND EXISTS (
    SELECT FROM notifications n WHERE n.notice_id = x.id AND n.user_id = @user_id)))
UPDATE users u SET email = '', email_verified = false, password_hash = NULL, avatar_url = NULL, provider_groups = '{}', mail = 'off',
    handle = CASE WHEN u.erased_at IS NULL THEN free_handle('former member') ELSE u.handle END, erased_at = coalesce(u.erased_at, now())
WHERE u.id = @user_id;

-- name: EraseMessagesOfPerson :many
WITH own AS (DELETE FROM messages m WHERE m.author_id = @user_id RETURNING m.id),
told AS (DELETE FROM notices n WHERE n.subject_id IN (SELECT own.id FROM own)),
flagged AS (UPDATE flags f SET content = '' WHERE f.author_id = @user_id AND f.target_type = 'message')
DELETE FROM participants p WHERE p.user_id = @user_id RETURNING p.conversation_id;

-- name: DeleteEmptyConversations :exec
DELETE FROM conversations c WHERE c.id = ANY(@ids::uuid[]) AND NOT EXISTS (SELECT FROM participants p WHERE p.conversation_id = c.id);

-- The details of an entry about an account, a key or an agent may have its name or its handle.
-- name: AnonymiseAuditEntries :exec
WITH own AS (SELECT a.id, a.label FROM actors a WHERE a.id = @user_id::uuid OR a.owner_id = @user_id::uuid)
UPDATE audit_entries e SET
    actor_name = coalesce((SELECT own.label FROM own WHERE own.id = e.actor_id), e.actor_name),
    approved_by_name = coalesce((SELECT own.label FROM own WHERE own.id = e.approved_by_id), e.approved_by_name),
    details = CASE WHEN jsonb_typeof(e.details) = 'object' AND (e.target_id IN (SELECT own.id FROM own) OR e.action LIKE '%key.%')
        THEN e.details - ARRAY['name', 'handle'] ELSE e.details END
WHERE e.actor_id = ANY(ARRAY(SELECT own.id FROM own)) OR e.target_id = ANY(ARRAY(SELECT own.id FROM own)) OR e.approved_by_id = @user_id::uuid;
