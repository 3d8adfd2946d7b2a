-- name: InsertConversation :exec
INSERT INTO conversations (id, community_id) VALUES (@id, @community_id);

-- name: InsertParticipants :execrows
INSERT INTO participants (community_id, conversation_id, user_id)
SELECT m.community_id, @conversation_id, m.user_id FROM members m
WHERE m.community_id = @community_id AND m.user_id = ANY(@user_ids::uuid[]);

-- With an id, it lists that conversation alone.
-- name: ListConversations :many
SELECT sqlc.embed(c),
       ARRAY(SELECT o.user_id FROM participants o WHERE o.conversation_id = c.id ORDER BY o.user_id)::uuid[] AS user_ids,
       ARRAY(SELECT a.name FROM participants o JOIN actors a ON a.id = o.user_id WHERE o.conversation_id = c.id ORDER BY o.user_id)::text[] AS names,
       coalesce((SELECT left(m.content, 200) FROM messages m WHERE m.conversation_id = c.id ORDER BY m.created_at DESC LIMIT 1), '')::text AS excerpt,
       NOT EXISTS (
           SELECT FROM participants o JOIN users u ON u.id = o.user_id JOIN communities here ON here.id = o.community_id
           WHERE o.conversation_id = c.id AND o.user_id <> p.user_id AND u.deactivated_at IS NULL
             AND (here.auto_join OR EXISTS (SELECT FROM members m WHERE m.community_id = here.id AND m.user_id = u.id))) AS closed
FROM participants p JOIN conversations c ON c.id = p.conversation_id
WHERE p.community_id = @community_id AND p.user_id = @user_id
  AND (c.id = sqlc.narg(id) OR sqlc.narg(id) IS NULL AND (c.last_message_at, c.id) < (@before::timestamptz, sqlc.narg(before_id)::uuid))
  AND (sqlc.narg(only_with)::uuid IS NULL
       OR ARRAY(SELECT o.user_id FROM participants o WHERE o.conversation_id = c.id AND o.user_id <> p.user_id) = ARRAY[sqlc.narg(only_with)::uuid])
ORDER BY c.last_message_at DESC, c.id DESC LIMIT @row_limit;

-- name: DeleteParticipant :exec
DELETE FROM participants WHERE community_id = @community_id AND conversation_id = @conversation_id AND user_id = @user_id;

-- name: DeleteConversation :exec
DELETE FROM conversations WHERE community_id = @community_id AND id = @id;

-- name: InsertMessage :one
INSERT INTO messages (id, community_id, conversation_id, author_id, content)
VALUES (@id, @community_id, @conversation_id, @author_id, @content)
RETURNING *;

-- name: TouchConversation :exec
UPDATE conversations SET last_message_at = @last_message_at WHERE community_id = @community_id AND id = @id;

-- name: ListOldestMessages :many
SELECT sqlc.embed(m), a.name AS author FROM messages m JOIN actors a ON a.id = m.author_id
WHERE m.community_id = @community_id AND m.conversation_id = @conversation_id AND (m.created_at, m.id) > (@from_time::timestamptz, @from_id::uuid)
ORDER BY m.created_at, m.id LIMIT @row_limit;

-- name: ListNewestMessages :many
SELECT sqlc.embed(m), a.name AS author FROM messages m JOIN actors a ON a.id = m.author_id
WHERE m.community_id = @community_id AND m.conversation_id = @conversation_id AND (m.created_at, m.id) < (@from_time::timestamptz, @from_id::uuid)
ORDER BY m.created_at DESC, m.id DESC LIMIT @row_limit;

-- name: GetMessageOfParticipant :one
SELECT m.* FROM messages m JOIN participants p USING (conversation_id)
WHERE m.community_id = @community_id AND m.id = @id AND p.user_id = @user_id;

-- name: DeleteMessage :exec
DELETE FROM messages WHERE community_id = @community_id AND id = @id;
