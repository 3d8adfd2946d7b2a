-- +goose Up

ALTER TABLE communities ADD secrets text NOT NULL DEFAULT 'hold' CHECK (secrets IN ('hold', 'reject', 'off'));

-- A notice about a person's own key belongs to no community.
ALTER TABLE notices ALTER community_id DROP NOT NULL;
DROP VIEW visible_notifications;

-- What each person may see at this moment. Whatever shows, counts or mails a notification reads it from here.
-- Its rules for communities and categories are those of the package access, and a test holds the two together.
CREATE VIEW visible_notifications AS
SELECT n.user_id, n.id, n.notice_id, n.type, n.read, n.mail_at,
       x.event, x.subject_id, x.page_id, x.actor_id, x.requester_id, x.created_at,
       coalesce(t.title, r.title, x.title)::text AS title, coalesce(t.slug, '')::text AS topic_slug,
       coalesce(c.slug, '')::text AS community_slug, coalesce(c.name, '')::text AS community_name
FROM notifications n
JOIN notices x ON x.id = n.notice_id
LEFT JOIN communities c ON c.id = x.community_id
LEFT JOIN topics t ON t.id = x.topic_id
LEFT JOIN articles r ON r.id = x.page_id
LEFT JOIN members m ON m.community_id = x.community_id AND m.user_id = n.user_id
WHERE t.deleted_at IS NULL AND r.deleted_at IS NULL
  AND NOT EXISTS (SELECT FROM posts p WHERE p.id = x.subject_id AND p.deleted_at IS NOT NULL)
  AND NOT EXISTS (SELECT FROM current_bans b WHERE b.community_id = x.community_id AND b.user_id = n.user_id)
  AND (c.id IS NULL OR m.role IS NOT NULL OR c.auto_join OR c.visibility = 'public' AND n.type <> 'message')
  AND CASE n.type
      WHEN 'message' THEN EXISTS (SELECT FROM participants o WHERE o.conversation_id = x.page_id AND o.user_id = n.user_id)
      WHEN 'flag' THEN m.role <> 'member'
      WHEN 'approval_requested' THEN m.role <> 'member' OR m.role = 'member' AND x.requester_id = n.user_id
      ELSE true END
  AND (m.role <> 'member'
       OR NOT EXISTS (SELECT FROM category_groups cg WHERE cg.category_id = coalesce(t.category_id, r.category_id, x.category_id))
       OR (m.role IS NOT NULL OR c.auto_join) AND EXISTS (
           SELECT FROM category_groups cg JOIN groups g ON g.id = cg.group_id JOIN users u ON u.id = n.user_id
           WHERE cg.category_id = coalesce(t.category_id, r.category_id, x.category_id) AND (g.provider_groups && u.provider_groups OR EXISTS (
               SELECT FROM group_members gm WHERE gm.group_id = g.id AND gm.actor_id = u.id))));
