-- +goose Up

-- A restored image keeps its id, which is in the text of posts, so an id is unique only in its community.
CREATE TABLE attachments (
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    id           uuid NOT NULL,
    uploader_id  uuid, -- For a personal agent, its owner. Null if it was imported.
    content_type text NOT NULL,
    data         bytea NOT NULL,
    bytes        integer NOT NULL GENERATED ALWAYS AS (octet_length(data)) STORED,
    hash         bytea NOT NULL GENERATED ALWAYS AS (sha256(data)) STORED,
    uploaded_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (community_id, id),
    UNIQUE (community_id, uploader_id, hash)
);
ALTER TABLE attachments ALTER data SET STORAGE EXTERNAL; -- Uncompressed, so that a part can be read alone.

CREATE TABLE attachment_uses (
    community_id  uuid NOT NULL,
    attachment_id uuid NOT NULL,
    post_id       uuid NOT NULL, -- Or an article's id.
    shown         boolean NOT NULL, -- False if only a revision has it.
    PRIMARY KEY (community_id, attachment_id, post_id),
    FOREIGN KEY (community_id, attachment_id) REFERENCES attachments ON DELETE CASCADE
);
CREATE INDEX ON attachment_uses (post_id);

CREATE VIEW shown_attachments AS
SELECT u.community_id, u.attachment_id, coalesce(t.category_id, r.category_id) AS category_id FROM attachment_uses u
LEFT JOIN posts p ON p.id = u.post_id LEFT JOIN topics t ON t.id = p.topic_id LEFT JOIN articles r ON r.id = u.post_id
WHERE u.shown;

CREATE VIEW unused_attachments AS
SELECT a.community_id, a.id, a.uploader_id, a.bytes, a.uploaded_at FROM attachments a
WHERE NOT EXISTS (SELECT FROM attachment_uses u WHERE u.community_id = a.community_id AND u.attachment_id = a.id);

-- +goose StatementBegin
CREATE FUNCTION attachments_in(content text) RETURNS uuid[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT hit[1]::uuid FROM regexp_matches(content, '/attachments/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})', 'g') AS hit)
$$;
-- +goose StatementEnd

-- A post uses an image if its uploader put it there, or if it is in the open already. Otherwise whoever knew its URL could get to see it.
-- +goose StatementBegin
CREATE FUNCTION track_attachments() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    named uuid[] := attachments_in(NEW.content);
    writer uuid := coalesce(NEW.edited_by, NEW.author_id);
BEGIN
    IF NEW.deleted_at IS NOT NULL THEN
        DELETE FROM attachment_uses WHERE post_id = NEW.id;
        RETURN NULL;
    END IF;
    UPDATE attachment_uses SET shown = attachment_id = ANY(named) WHERE post_id = NEW.id;
    INSERT INTO attachment_uses (community_id, attachment_id, post_id, shown)
    SELECT a.community_id, a.id, NEW.id, true FROM attachments a
    WHERE a.community_id = NEW.community_id AND a.id = ANY(named) AND a.id <> ALL(attachments_in(OLD.content))
      AND (a.uploader_id = (SELECT coalesce(owner_id, id) FROM actors WHERE id = writer) OR EXISTS (
          SELECT FROM shown_attachments s WHERE s.community_id = a.community_id AND s.attachment_id = a.id
          AND NOT EXISTS (SELECT FROM category_groups g WHERE g.category_id = s.category_id)))
    FOR KEY SHARE OF a
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER starts_with_attachments AFTER INSERT ON posts FOR EACH ROW
    WHEN (strpos(NEW.content, '/attachments/') > 0) EXECUTE FUNCTION track_attachments();
CREATE TRIGGER starts_with_attachments AFTER INSERT ON articles FOR EACH ROW
    WHEN (strpos(NEW.content, '/attachments/') > 0) EXECUTE FUNCTION track_attachments();
CREATE TRIGGER tracks_attachments AFTER UPDATE OF content ON posts FOR EACH ROW
    WHEN (OLD.content <> NEW.content) EXECUTE FUNCTION track_attachments();
CREATE TRIGGER tracks_attachments AFTER UPDATE OF content ON articles FOR EACH ROW
    WHEN (OLD.content <> NEW.content) EXECUTE FUNCTION track_attachments();
