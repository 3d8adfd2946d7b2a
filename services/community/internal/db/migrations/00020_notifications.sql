-- +goose Up

CREATE TABLE category_watches (
    category_id uuid NOT NULL REFERENCES categories ON DELETE CASCADE,
    user_id     uuid NOT NULL REFERENCES users,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (category_id, user_id)
);
CREATE INDEX ON category_watches (user_id);

-- A person's explicit choice. Without one, they watch a topic if they or their agents have posted in it.
CREATE TABLE topic_watches (
    topic_id   uuid NOT NULL REFERENCES topics ON DELETE CASCADE,
    user_id    uuid NOT NULL REFERENCES users,
    watching   boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (topic_id, user_id)
);
CREATE INDEX ON topic_watches (user_id);

-- A notice is something that happened, stored once however many are notified of it.
CREATE TABLE notices (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    event        text NOT NULL, -- Such as 'reply.created'.
    subject_id   uuid NOT NULL, -- The post, approval, flag or message.
    page_id      uuid NOT NULL, -- What to open to read it: the topic or conversation, or else the subject.
    actor_id     uuid,
    -- Its thread, if it has one. The title and category are then the thread's present ones, and the next two are not used.
    topic_id     uuid,
    category_id  uuid,
    title        text NOT NULL DEFAULT '',
    requester_id uuid, -- For a held write: the person or community agent whose it is.
    created_at   timestamptz NOT NULL,
    UNIQUE (subject_id, event)
);
CREATE INDEX ON notices (community_id);
CREATE INDEX ON notices (page_id);
CREATE INDEX ON notices (topic_id) WHERE topic_id IS NOT NULL;
CREATE INDEX ON notices (created_at);

-- user_id has no foreign key, which would lock the row of each of a category's thousands of watchers. Accounts are never deleted.
CREATE TABLE notifications (
    user_id   uuid NOT NULL,
    id        uuid NOT NULL, -- It sorts by time, and everyone who is notified together has the same one.
    notice_id uuid NOT NULL REFERENCES notices ON DELETE CASCADE,
    type      text NOT NULL,
    read      boolean NOT NULL DEFAULT false,
    mail_at   timestamptz, -- When to mail it. Null if it is not to be mailed, or has been.
    mailed_at timestamptz,
    PRIMARY KEY (user_id, read, id),
    UNIQUE (notice_id, user_id)
);
CREATE INDEX ON notifications (mail_at, user_id) WHERE mail_at IS NOT NULL;

-- What each person may see at this moment. Whatever shows, counts or mails a notification reads it from here.
-- Its rules for communities and categories are those of the package access, and a test holds the two together.
CREATE VIEW visible_notifications AS
SELECT n.user_id, n.id, n.notice_id, n.type, n.read, n.mail_at,
       x.event, x.subject_id, x.page_id, x.actor_id, x.requester_id, x.created_at,
       coalesce(t.title, r.title, x.title)::text AS title, coalesce(t.slug, '')::text AS topic_slug,
       c.slug AS community_slug, c.name AS community_name
FROM notifications n
JOIN notices x ON x.id = n.notice_id
JOIN communities c ON c.id = x.community_id
LEFT JOIN topics t ON t.id = x.topic_id
LEFT JOIN articles r ON r.id = x.page_id
LEFT JOIN members m ON m.community_id = x.community_id AND m.user_id = n.user_id
WHERE t.deleted_at IS NULL AND r.deleted_at IS NULL
  AND NOT EXISTS (SELECT FROM posts p WHERE p.id = x.subject_id AND p.deleted_at IS NOT NULL)
  AND NOT EXISTS (SELECT FROM current_bans b WHERE b.community_id = x.community_id AND b.user_id = n.user_id)
  AND (m.role IS NOT NULL OR c.auto_join OR c.visibility = 'public' AND n.type <> 'message')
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

-- Every page calls this. Left to itself, Postgres plans the view for each call, or reads all of a person's rows before it stops at the limit.
-- It looks at only ten times as many rows as it counts, since someone who has lost access may have thousands that they cannot see.
-- +goose StatementBegin
CREATE FUNCTION count_unread(person uuid, at_most integer) RETURNS integer LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
SET plan_cache_mode = force_generic_plan SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_seqscan = off AS $$
DECLARE
    oldest uuid := coalesce(
        (SELECT id FROM notifications WHERE user_id = person AND NOT read ORDER BY id DESC OFFSET 10 * at_most LIMIT 1),
        '00000000-0000-0000-0000-000000000000');
BEGIN
    RETURN (SELECT count(*) FROM (
        SELECT FROM visible_notifications WHERE user_id = person AND NOT read AND id > oldest LIMIT at_most) AS unread);
END $$;
-- +goose StatementEnd
