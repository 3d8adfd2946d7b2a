-- +goose Up

CREATE TABLE question_counts (
    community_id uuid NOT NULL,
    day          timestamptz NOT NULL,
    questions    integer NOT NULL,
    deflected    integer NOT NULL,
    PRIMARY KEY (community_id, day)
);

-- A group of unanswered questions that ask the same. Its oldest question stands for it.
CREATE TABLE gaps (
    id              uuid PRIMARY KEY,
    community_id    uuid NOT NULL,
    fingerprint     bigint NOT NULL, -- A hash of its first question's terms.
    count           integer NOT NULL,
    first_asked_at  timestamptz NOT NULL,
    last_asked_at   timestamptz NOT NULL,
    -- The restricted categories that all its askers could see, and whether any of them could see one.
    shared_sections uuid[] NOT NULL,
    restricted      boolean NOT NULL,
    only_searched   boolean NOT NULL DEFAULT false, -- Whether all its questions were keyword searches.
    -- The content version at which it was last seen to have no answer.
    checked_version bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON gaps (community_id, count, last_asked_at);
CREATE INDEX ON gaps (community_id, last_asked_at);
CREATE INDEX ON gaps (community_id, fingerprint);

CREATE TABLE questions (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    gap_id   uuid NOT NULL REFERENCES gaps ON DELETE CASCADE,
    asked_at timestamptz NOT NULL,
    text     text NOT NULL,
    terms    text[] NOT NULL,
    model    text NOT NULL, -- Empty if it was not embedded.
    vector   bytea
);
CREATE INDEX ON questions (gap_id, asked_at);
CREATE INDEX ON questions (asked_at);

CREATE FUNCTION asked_since(gap uuid, count integer, first_asked_at timestamptz, since timestamptz) RETURNS bigint
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT CASE WHEN first_asked_at >= since THEN count ELSE (SELECT count(*) FROM questions WHERE gap_id = gap AND asked_at >= since) END
$$;
