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

CREATE VIEW unused_attachments AS
SELECT a.community_id, a.id, a.uploader_id, a.bytes, a.uploaded_at FROM attachments a
WHERE NOT EXISTS (SELECT FROM attachment_uses u WHERE u.community_id = a.community_id AND u.attachment_id = a.id);

-- Only text from an image's uploader uses it. Otherwise anyone who knew its URL could get to see it by posting that.
-- +goose StatementBegin
CREATE FUNCTION track_attachments() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    writers uuid[] := ARRAY[NEW.author_id, NEW.edited_by];
    named uuid[] := ARRAY(
        SELECT hit[1]::uuid FROM regexp_matches(NEW.content, '/attachments/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})', 'g') AS hit);
BEGIN
    IF NEW.deleted_at IS NOT NULL THEN
        WITH ended AS (DELETE FROM attachment_uses WHERE post_id = NEW.id RETURNING attachment_id)
        SELECT array_agg(attachment_id) INTO named FROM ended;
        DELETE FROM attachments
        WHERE community_id = NEW.community_id AND id IN (SELECT id FROM unused_attachments WHERE community_id = NEW.community_id AND id = ANY(named));
        RETURN NULL;
    END IF;
    IF TG_TABLE_NAME = 'posts' THEN
        writers := writers || NEW.approved_by;
    END IF;
    UPDATE attachment_uses SET shown = attachment_id = ANY(named) WHERE post_id = NEW.id;
    INSERT INTO attachment_uses (community_id, attachment_id, post_id, shown)
    SELECT a.community_id, a.id, NEW.id, true FROM attachments a
    WHERE a.community_id = NEW.community_id AND a.id = ANY(named)
      AND a.uploader_id IN (SELECT coalesce(owner_id, id) FROM actors WHERE id = ANY(writers))
    FOR KEY SHARE
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER starts_with_attachments AFTER INSERT ON posts FOR EACH ROW
    WHEN (strpos(NEW.content, '/attachments/') > 0) EXECUTE FUNCTION track_attachments();
CREATE TRIGGER starts_with_attachments AFTER INSERT ON articles FOR EACH ROW
    WHEN (strpos(NEW.content, '/attachments/') > 0) EXECUTE FUNCTION track_attachments();
CREATE TRIGGER tracks_attachments AFTER UPDATE OF content, approved_by ON posts FOR EACH ROW EXECUTE FUNCTION track_attachments();
CREATE TRIGGER tracks_attachments AFTER UPDATE OF content ON articles FOR EACH ROW
    WHEN (OLD.content <> NEW.content) EXECUTE FUNCTION track_attachments();
