-- +goose Up

-- Who last edited it. Null if nobody has, or if an import or an earlier release did.
ALTER TABLE posts ADD edited_by uuid;
ALTER TABLE articles ADD edited_by uuid;

-- The earlier texts of posts and articles. Triggers keep them, so that no way of writing can forget to add or erase one.
CREATE TABLE revisions (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    post_id      uuid NOT NULL, -- Or an article's id.
    title        text NOT NULL, -- Empty for a reply.
    content      text NOT NULL,
    writer_id    uuid,
    written_at   timestamptz NOT NULL
);
-- An import may change a title and a text in two steps, and a later export may bring a revision that its edit has made here too.
CREATE UNIQUE INDEX ON revisions (post_id, written_at);
CREATE INDEX ON revisions (community_id);

-- +goose StatementBegin
CREATE FUNCTION keep_post(p posts, title text) RETURNS void LANGUAGE sql SET search_path FROM CURRENT AS $$
    INSERT INTO revisions (community_id, post_id, title, content, writer_id, written_at)
    VALUES (p.community_id, p.id, title, p.content, CASE WHEN p.edited_at IS NULL THEN p.author_id ELSE p.edited_by END,
            coalesce(p.edited_at, p.created_at))
    ON CONFLICT DO NOTHING;
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION revise_post() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF NEW.deleted_at IS NOT NULL THEN
        DELETE FROM revisions WHERE post_id = NEW.id;
    ELSE
        PERFORM keep_post(OLD, coalesce((SELECT title FROM topics WHERE id = OLD.id), ''));
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION revise_title() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM keep_post(p, OLD.title) FROM posts p WHERE p.id = OLD.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION revise_article() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF NEW.deleted_at IS NOT NULL THEN
        DELETE FROM revisions WHERE post_id = NEW.id;
    ELSE
        INSERT INTO revisions (community_id, post_id, title, content, writer_id, written_at)
        VALUES (OLD.community_id, OLD.id, OLD.title, OLD.content,
                CASE WHEN OLD.updated_at = OLD.created_at THEN OLD.author_id ELSE OLD.edited_by END, OLD.updated_at)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER revises AFTER UPDATE OF content ON posts FOR EACH ROW WHEN (OLD.content <> NEW.content) EXECUTE FUNCTION revise_post();
CREATE TRIGGER revises AFTER UPDATE OF title ON topics FOR EACH ROW
    WHEN (OLD.title <> NEW.title AND NEW.deleted_at IS NULL) EXECUTE FUNCTION revise_title();
CREATE TRIGGER revises AFTER UPDATE OF title, content ON articles FOR EACH ROW
    WHEN ((OLD.title, OLD.content) <> (NEW.title, NEW.content) AND OLD.deleted_at IS NULL) EXECUTE FUNCTION revise_article();
