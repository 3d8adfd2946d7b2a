-- +goose Up

-- A community has one index that answers, and may have one that is being built and some that are being cleared away.
CREATE TABLE indexes (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    community_id   uuid NOT NULL,
    community_slug text NOT NULL DEFAULT '',
    state          text NOT NULL DEFAULT 'live' CHECK (state IN ('live', 'building', 'retired')),
    -- The checkpoint in the community's feed.
    version        bigint NOT NULL DEFAULT 0,
    document_id    text NOT NULL DEFAULT '',
    -- The sections that it has on the network.
    sections       uuid[] NOT NULL DEFAULT '{}',
    -- Set from a change of sections until the copies have followed it: the last document that has.
    recopy_after   uuid
);
CREATE UNIQUE INDEX indexes_in_use ON indexes (community_id, state) WHERE state <> 'retired';
CREATE INDEX indexes_in_flux ON indexes (id) WHERE state <> 'live' OR recopy_after IS NOT NULL;

-- It numbers each version of a document, each copy of one, and the positions of segments.
CREATE SEQUENCE numbers;

-- What a result shows. No table here has a foreign key, whose check on each row would slow an import.
CREATE TABLE documents (
    index_id    integer NOT NULL,
    id          uuid NOT NULL,
    number      bigint NOT NULL UNIQUE,
    -- Its number in the network's index, if it is on the network.
    copy_number bigint,
    -- An article is a thread by itself.
    thread_id   uuid NOT NULL,
    section_id  uuid NOT NULL,
    author_id   uuid NOT NULL,
    created_at  timestamptz NOT NULL,
    is_solution boolean NOT NULL,
    solved      boolean NOT NULL,
    source_type text NOT NULL,
    slug        text NOT NULL,
    title       text NOT NULL,
    author      text NOT NULL,
    content     text NOT NULL,
    PRIMARY KEY (index_id, id)
) WITH (toast_tuple_target = 8160);
CREATE UNIQUE INDEX documents_copies ON documents (copy_number) WHERE copy_number IS NOT NULL;
CREATE INDEX documents_solutions ON documents (thread_id) WHERE is_solution;

CREATE TABLE segments (
    -- Replicas cache by this id, so it must not come again after a restore, as a number could.
    id       uuid PRIMARY KEY,
    -- The network's index is -1, and has no row in indexes.
    index_id integer NOT NULL,
    position bigint NOT NULL,
    -- Set once its index has been found, with it, to need no merge.
    settled  boolean NOT NULL DEFAULT false,
    header   bytea NOT NULL,
    UNIQUE (index_id, position)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX segments_unsettled ON segments (index_id) WHERE NOT settled;

CREATE TABLE blocks (
    segment_id uuid NOT NULL,
    ordinal    integer NOT NULL,
    content    bytea NOT NULL,
    PRIMARY KEY (segment_id, ordinal)
) WITH (toast_tuple_target = 8160);

-- These are packed already, and compressing them would only cost time.
ALTER TABLE segments ALTER header SET STORAGE EXTERNAL;
ALTER TABLE blocks ALTER content SET STORAGE EXTERNAL;
