-- +goose Up

-- Sorted, and empty once deleted.
ALTER TABLE topics ADD tags text[] NOT NULL DEFAULT '{}';
ALTER TABLE articles ADD tags text[] NOT NULL DEFAULT '{}';
CREATE INDEX ON topics USING gin (tags) WHERE tags <> '{}';

CREATE VIEW tagged AS
SELECT id, community_id, category_id, tags FROM topics WHERE tags <> '{}' AND deleted_at IS NULL
UNION ALL
SELECT id, community_id, category_id, tags FROM articles WHERE tags <> '{}' AND deleted_at IS NULL;

CREATE FUNCTION replace_tag(tags text[], former text, name text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT DISTINCT tag COLLATE "C" FROM unnest(array_replace(tags, former, name)) AS tag ORDER BY 1)
$$;

CREATE TABLE tag_watches (
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    tag          text NOT NULL,
    user_id      uuid NOT NULL REFERENCES users,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (community_id, tag, user_id)
);
CREATE INDEX ON tag_watches (user_id);
