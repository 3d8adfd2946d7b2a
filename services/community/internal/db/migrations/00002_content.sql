-- +goose Up
-- Every write in a community locks its row here, so versions commit in order.
CREATE TABLE content_versions (
    community_id uuid PRIMARY KEY REFERENCES communities ON DELETE CASCADE,
    version      bigint NOT NULL DEFAULT 0
);

CREATE TABLE categories (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    slug         text COLLATE "C" NOT NULL,
    name         text NOT NULL,
    description  text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (community_id, slug)
);

-- A group cannot go while a category names it, which would open the category to all.
CREATE TABLE category_groups (
    community_id uuid NOT NULL,
    category_id  uuid NOT NULL REFERENCES categories ON DELETE CASCADE,
    group_id     uuid NOT NULL REFERENCES groups DEFERRABLE,
    PRIMARY KEY (category_id, group_id)
);
CREATE INDEX ON category_groups (group_id);

-- Deleting a topic, a post or an article erases its text and keeps its row:
-- search must hear of it, and its slug must never open something else.
CREATE TABLE topics (
    id               uuid PRIMARY KEY,
    community_id     uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    category_id      uuid NOT NULL REFERENCES categories DEFERRABLE,
    author_id        uuid NOT NULL REFERENCES actors DEFERRABLE,
    slug             text COLLATE "C" NOT NULL,
    title            text NOT NULL,
    locked           boolean NOT NULL DEFAULT false,
    solution_post_id uuid CHECK (solution_post_id <> id),
    reply_count      integer NOT NULL DEFAULT 0,
    last_position    integer NOT NULL DEFAULT 0,
    created_at       timestamptz NOT NULL,
    last_activity_at timestamptz NOT NULL,
    deleted_at       timestamptz,
    -- Where an imported topic came from. Empty for one that was written here.
    source_name      text NOT NULL DEFAULT '',
    source_id        text NOT NULL DEFAULT '',
    source_url       text NOT NULL DEFAULT '',
    source_license   text NOT NULL DEFAULT '',
    UNIQUE (community_id, slug)
);
CREATE INDEX ON topics (community_id, last_activity_at, id) WHERE deleted_at IS NULL;
CREATE INDEX ON topics (category_id, last_activity_at, id);
CREATE INDEX ON topics (author_id, community_id, created_at);

-- The tenant check for a query that knows its rows by id. No index can serve it, which is its purpose:
-- after an import, statistics say that the community is empty, and the planner would read all of it instead.
CREATE FUNCTION same_community(owner uuid, asker uuid) RETURNS boolean LANGUAGE sql IMMUTABLE AS 'SELECT owner::text = asker::text';

-- An opening post has its topic's id and position 0. Replies are read by created_at, then position.
CREATE TABLE posts (
    id                 uuid PRIMARY KEY,
    community_id       uuid NOT NULL,
    topic_id           uuid NOT NULL REFERENCES topics ON DELETE CASCADE,
    position           integer NOT NULL CHECK ((position = 0) = (id = topic_id)),
    parent_post_id     uuid,
    depth              integer NOT NULL CHECK ((depth = 0) = (parent_post_id IS NULL)),
    author_id          uuid NOT NULL REFERENCES actors DEFERRABLE,
    content            text NOT NULL,
    chars              integer NOT NULL GENERATED ALWAYS AS (char_length(content)) STORED,
    approved_by        uuid REFERENCES actors DEFERRABLE, -- A restored post's approver is an imported author.
    edited_by_approver boolean NOT NULL DEFAULT false,
    via_network        boolean NOT NULL DEFAULT false,
    created_at         timestamptz NOT NULL,
    edited_at          timestamptz,
    deleted_at         timestamptz,
    -- A deleted reply stays listed for as long as a listed reply answers it.
    listed             boolean NOT NULL DEFAULT true CHECK (listed OR deleted_at IS NOT NULL),
    version            bigint NOT NULL
);
CREATE INDEX ON posts (topic_id, created_at, position);
CREATE INDEX ON posts (community_id, version, id);
CREATE INDEX ON posts (author_id, community_id);
CREATE INDEX ON posts (parent_post_id) WHERE parent_post_id IS NOT NULL AND listed;
CREATE INDEX ON posts (approved_by) WHERE approved_by IS NOT NULL;

CREATE TABLE articles (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    category_id  uuid REFERENCES categories DEFERRABLE,
    author_id    uuid NOT NULL REFERENCES actors DEFERRABLE,
    slug         text COLLATE "C" NOT NULL,
    title        text NOT NULL,
    content      text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now(),
    deleted_at   timestamptz,
    version      bigint NOT NULL,
    UNIQUE (community_id, slug)
);
CREATE INDEX ON articles (community_id, version, id);
CREATE INDEX ON articles (category_id);
CREATE INDEX ON articles (author_id);

CREATE TABLE flags (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    reporter_id  uuid NOT NULL REFERENCES actors DEFERRABLE,
    target_type  text NOT NULL CHECK (target_type IN ('post', 'topic', 'message', 'user')),
    target_id    uuid NOT NULL,
    -- Whose it was and what it said, so that deleting or editing it does not clear its author. Resolving erases the text.
    author_id    uuid NOT NULL REFERENCES actors DEFERRABLE,
    content      text NOT NULL,
    reason       text NOT NULL,
    details      text NOT NULL,
    status       text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'resolved')),
    note         text NOT NULL DEFAULT '',
    resolved_by  uuid REFERENCES users,
    resolved_at  timestamptz,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON flags (community_id, status, id);
CREATE INDEX ON flags (reporter_id, target_id);
CREATE INDEX ON flags (author_id);
