-- +goose Up
-- What each imported record became. A row outlives edits to its target and the target's
-- deletion, so importing the same again never undoes a moderator's work.
CREATE TABLE imported_records (
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    source       text COLLATE "C" NOT NULL,
    kind         text COLLATE "C" NOT NULL,
    source_id    text COLLATE "C" NOT NULL,
    revision     text NOT NULL,
    target_id    uuid NOT NULL,
    -- The source deleted its article, and so may bring it back.
    removed      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (community_id, source, kind, source_id)
);
CREATE INDEX ON imported_records (community_id, target_id) WHERE kind = 'article';
