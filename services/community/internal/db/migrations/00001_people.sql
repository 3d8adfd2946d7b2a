-- +goose Up
CREATE TABLE communities (
    id          uuid PRIMARY KEY,
    slug        text COLLATE "C" NOT NULL UNIQUE,
    name        text NOT NULL,
    description text NOT NULL,
    visibility  text NOT NULL CHECK (visibility IN ('public', 'private')),
    network     text NOT NULL CHECK (network IN ('closed', 'read', 'moderated', 'open')),
    auto_join   boolean NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now()
);

-- Everyone who can be an author. People span communities; agents and imported authors belong to one.
CREATE TABLE actors (
    id           uuid PRIMARY KEY,
    kind         text NOT NULL CHECK (kind IN ('person', 'agent', 'imported')),
    community_id uuid REFERENCES communities ON DELETE CASCADE,
    name         text NOT NULL,
    label        text NOT NULL GENERATED ALWAYS AS (CASE kind WHEN 'agent' THEN name || ' (agent)' ELSE name END) STORED,
    created_at   timestamptz NOT NULL DEFAULT now(),
    CHECK ((kind = 'person') = (community_id IS NULL))
);
CREATE INDEX ON actors (community_id);

CREATE TABLE users (
    id             uuid PRIMARY KEY REFERENCES actors,
    email          text NOT NULL, -- Empty if a provider of single sign-on vouched for none.
    password_hash  text,
    avatar_url     text,
    operator       boolean NOT NULL DEFAULT false,
    deactivated_at timestamptz
);
CREATE UNIQUE INDEX users_email_key ON users (email) WHERE email <> '';

-- A deleted agent loses this row and keeps its actor, so that its posts keep their author.
CREATE TABLE agents (
    id           uuid PRIMARY KEY REFERENCES actors ON DELETE CASCADE,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    role         text NOT NULL CHECK (role IN ('member', 'moderator')),
    scopes       text[] NOT NULL,
    auto_approve text[] NOT NULL,
    disabled     boolean NOT NULL DEFAULT false
);
CREATE INDEX ON agents (community_id, id);

-- Keys and sign-in tokens. Revoking one deletes it; the audit log keeps its id.
CREATE TABLE keys (
    id           uuid PRIMARY KEY,
    actor_id     uuid NOT NULL REFERENCES actors ON DELETE CASCADE,
    kind         text NOT NULL CHECK (kind IN ('sign_in', 'user', 'agent')),
    name         text NOT NULL,
    prefix       text NOT NULL,
    hash         bytea NOT NULL UNIQUE,
    scopes       text[] NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz,
    last_used_at timestamptz
);
CREATE INDEX ON keys (actor_id, id);
CREATE INDEX ON keys (expires_at) WHERE kind = 'sign_in';

CREATE TABLE members (
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    user_id      uuid NOT NULL REFERENCES users,
    role         text NOT NULL CHECK (role IN ('member', 'moderator', 'admin', 'owner')),
    joined_at    timestamptz NOT NULL DEFAULT now(),
    last_seen_at timestamptz,
    PRIMARY KEY (community_id, user_id)
);
CREATE INDEX ON members (user_id);

CREATE TABLE bans (
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    user_id      uuid NOT NULL REFERENCES users,
    reason       text NOT NULL,
    until        timestamptz,
    banned_by    uuid NOT NULL REFERENCES users,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (community_id, user_id)
);

CREATE VIEW current_bans AS SELECT * FROM bans WHERE until IS NULL OR until > now();

CREATE TABLE groups (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    slug         text COLLATE "C" NOT NULL,
    name         text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (community_id, slug)
);

CREATE TABLE group_members (
    community_id uuid NOT NULL,
    group_id     uuid NOT NULL REFERENCES groups ON DELETE CASCADE,
    actor_id     uuid NOT NULL REFERENCES actors ON DELETE CASCADE,
    PRIMARY KEY (group_id, actor_id)
);
CREATE INDEX ON group_members (actor_id, community_id);

CREATE TABLE invites (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    hash         bytea NOT NULL UNIQUE,
    role         text NOT NULL CHECK (role IN ('member', 'moderator', 'admin', 'owner')),
    created_by   uuid NOT NULL REFERENCES users,
    used_by      uuid REFERENCES users,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL
);
CREATE INDEX ON invites (community_id, id);

-- Attempts at passwords in the current minute, by address and by account. A crash may forget them.
CREATE UNLOGGED TABLE password_attempts (
    counter   bytea PRIMARY KEY,
    attempts  integer NOT NULL,
    resets_at timestamptz NOT NULL
);
