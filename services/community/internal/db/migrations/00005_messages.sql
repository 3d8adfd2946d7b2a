-- +goose Up
CREATE TABLE conversations (
    id              uuid PRIMARY KEY,
    community_id    uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    created_at      timestamptz NOT NULL DEFAULT now(),
    last_message_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON conversations (community_id);

CREATE TABLE participants (
    community_id    uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    user_id         uuid NOT NULL REFERENCES users,
    PRIMARY KEY (conversation_id, user_id)
);
CREATE INDEX ON participants (user_id, community_id);

CREATE TABLE messages (
    id              uuid PRIMARY KEY,
    community_id    uuid NOT NULL,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    author_id       uuid NOT NULL REFERENCES users,
    content         text NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON messages (conversation_id, created_at, id);
