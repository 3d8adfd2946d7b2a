-- +goose Up

ALTER TABLE users ADD erased_at timestamptz;

-- A removal of some text from a community, or of a person's name from everywhere. Each service makes two passes:
-- the second is for the copies that were on their way to it during the first.
CREATE TABLE redactions (
    id              uuid PRIMARY KEY,
    community_id    uuid REFERENCES communities ON DELETE CASCADE,
    person_id       uuid REFERENCES users CHECK ((person_id IS NULL) <> (community_id IS NULL)),
    -- What to replace, with what, in order. They are emptied at the end.
    olds            text[] NOT NULL,
    news            text[] NOT NULL,
    pass            integer NOT NULL DEFAULT 1,
    pass_started_at timestamptz NOT NULL DEFAULT now(),
    event_id        uuid NOT NULL, -- The pass has ended once this has left the outbox.
    pass_ended_at   timestamptz,
    created_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON redactions (community_id);
CREATE INDEX ON redactions (id) WHERE pass = 1 OR pass_ended_at IS NULL;

-- The slugs that a redaction has changed, as erased_slug gives them, so that old links still work.
CREATE TABLE former_slugs (
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    slug         text COLLATE "C" NOT NULL,
    target_id    uuid NOT NULL, -- A topic or an article.
    PRIMARY KEY (community_id, slug, target_id)
);

CREATE FUNCTION has_any(haystack text, needles text[]) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT EXISTS (SELECT FROM unnest(needles) AS needle WHERE strpos(haystack, needle) > 0)
$$;

-- Tags are in lower case, and none can have what replaces a text.
CREATE FUNCTION redacted_tags(tags text[], olds text[]) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT tag FROM unnest(tags) AS tag WHERE NOT EXISTS (SELECT FROM unnest(olds) AS old WHERE strpos(tag, lower(old)) > 0))
$$;

-- +goose StatementBegin
CREATE FUNCTION redacted(haystack text, olds text[], news text[]) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    FOR i IN 1 .. cardinality(olds) LOOP
        haystack := replace(haystack, olds[i], news[i]);
    END LOOP;
    RETURN haystack;
END $$;
-- +goose StatementEnd

-- A redaction may change the names and details of an entry, and nothing else of it.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION keep_audit_entries() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    redactable text[] := ARRAY['actor_name', 'approved_by_name', 'details'];
BEGIN
    IF TG_OP = 'DELETE' AND OLD.community_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM communities WHERE id = OLD.community_id) THEN
        RETURN OLD;
    END IF;
    IF TG_OP = 'UPDATE' AND current_setting('hamlet.redacting', true) = 'on' AND to_jsonb(OLD) - redactable = to_jsonb(NEW) - redactable THEN
        RETURN NEW;
    END IF;
    RAISE EXCEPTION 'the audit log is append-only: an entry goes only with its community';
END $$;
-- +goose StatementEnd
