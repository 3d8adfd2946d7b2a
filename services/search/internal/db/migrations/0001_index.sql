-- +goose Up

-- An index belongs to one community, and its id is part of each of its lexemes.
-- A community can so have one that answers while another is built or cleared away.
CREATE TABLE indexes (
    id           integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    community_id uuid NOT NULL,
    state        text NOT NULL DEFAULT 'live' CHECK (state IN ('live', 'retired', 'network')),
    -- The checkpoint in the community's feed.
    version      bigint NOT NULL DEFAULT 0,
    document_id  text NOT NULL DEFAULT '',
    -- Sums over its documents.
    documents    bigint NOT NULL DEFAULT 0,
    title_length bigint NOT NULL DEFAULT 0,
    body_length  bigint NOT NULL DEFAULT 0,
    -- What it has on the network: categories, and the community's own id for the articles that have none.
    sections     uuid[] NOT NULL DEFAULT '{}',
    -- Set from a change of sections until the copies have followed it: the last document that has.
    recopy_after uuid
);
CREATE UNIQUE INDEX indexes_in_use ON indexes (community_id, state) WHERE state <> 'retired';

-- This table and the next have no foreign key, whose check on each row would slow an import.
CREATE TABLE documents (
    index_id     integer NOT NULL,
    id           uuid NOT NULL,
    -- An article is a thread by itself.
    thread_id    uuid NOT NULL,
    category_id  uuid,
    author_id    uuid NOT NULL,
    created_at   timestamptz NOT NULL,
    title_length integer NOT NULL,
    body_length  integer NOT NULL,
    is_solution  boolean NOT NULL,
    solved       boolean NOT NULL,
    source_type  text NOT NULL,
    frequencies  bytea NOT NULL,
    slug         text NOT NULL,
    title        text NOT NULL,
    author       text NOT NULL,
    content      text NOT NULL,
    lexemes      tsvector NOT NULL,
    -- The terms in order, for phrases. A tsvector's positions would stop at 16,383, and at 255 for one word.
    wording      text NOT NULL,
    PRIMARY KEY (index_id, id)
) WITH (toast_tuple_target = 512);

-- A search reads thousands of rows to rank them and shows ten, so only what ranking needs
-- stays in a large row. The rest is not compressed, which would cost an import more than it saves.
ALTER TABLE documents
    ALTER frequencies SET STORAGE MAIN,
    ALTER slug SET STORAGE MAIN,
    ALTER title SET STORAGE MAIN,
    ALTER author SET STORAGE MAIN,
    ALTER content SET STORAGE EXTERNAL,
    ALTER wording SET STORAGE EXTERNAL,
    ALTER lexemes SET STORAGE EXTERNAL,
    ALTER lexemes SET STATISTICS 0;

-- The pending list holds a whole batch, which the indexer then merges in one pass.
CREATE INDEX documents_lexemes ON documents USING gin (lexemes) WITH (gin_pending_list_limit = 16384);
CREATE INDEX documents_solutions ON documents (index_id, thread_id) WHERE is_solution;

-- The spare room lets a count change without touching the primary key.
CREATE TABLE terms (
    index_id  integer NOT NULL,
    documents integer NOT NULL,
    term      text COLLATE "C" NOT NULL,
    PRIMARY KEY (index_id, term)
) WITH (fillfactor = 70);

-- The network is one more corpus. It has a copy of what ranking needs of each document that is on it,
-- and its sums and terms are kept under this row.
INSERT INTO indexes (id, community_id, state) OVERRIDING SYSTEM VALUE
VALUES (-1, '00000000-0000-0000-0000-000000000000', 'network');

CREATE TABLE copies (
    index_id     integer NOT NULL,
    id           uuid NOT NULL,
    thread_id    uuid NOT NULL,
    section_id   uuid NOT NULL,
    title_length integer NOT NULL,
    body_length  integer NOT NULL,
    solved       boolean NOT NULL,
    source_type  text NOT NULL,
    frequencies  bytea NOT NULL,
    lexemes      tsvector NOT NULL,
    PRIMARY KEY (index_id, id)
) WITH (toast_tuple_target = 512);

ALTER TABLE copies
    ALTER frequencies SET STORAGE MAIN,
    ALTER lexemes SET STORAGE EXTERNAL,
    ALTER lexemes SET STATISTICS 0;

CREATE INDEX copies_lexemes ON copies USING gin (lexemes) WITH (gin_pending_list_limit = 16384);
