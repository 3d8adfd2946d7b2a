-- +goose Up

ALTER TABLE users
    ADD email_verified    boolean NOT NULL DEFAULT false,
    ADD mail              text NOT NULL DEFAULT 'daily' CHECK (mail IN ('immediate', 'daily', 'off')),
    -- It is in every mail of notifications, and can only turn those off.
    ADD unsubscribe_token uuid NOT NULL UNIQUE DEFAULT gen_random_uuid();

-- An account with no password got its address from the provider, which had verified it.
UPDATE users SET email_verified = true WHERE password_hash IS NULL AND email <> '';

-- The address that an invitation is mailed to, if any.
ALTER TABLE invites ADD email text NOT NULL DEFAULT '';

-- Links that verify an address or reset a password. Using one deletes it.
CREATE TABLE account_links (
    hash       bytea PRIMARY KEY,
    purpose    text NOT NULL CHECK (purpose IN ('verification', 'password_reset')),
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    address    text NOT NULL, -- Where it was mailed. Empty if an operator made it.
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON account_links (user_id);

-- The queue of mail. A row says only what to send. Its text and any link are made when it is sent, so no secret waits here.
CREATE TABLE mails (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    kind       text NOT NULL CHECK (kind IN ('notifications', 'verification', 'password_reset', 'address_changed', 'invitation')),
    user_id    uuid REFERENCES users ON DELETE CASCADE,
    invite_id  uuid REFERENCES invites ON DELETE CASCADE,
    address    text NOT NULL DEFAULT '', -- Empty for notifications, which go to the account's address at the time.
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at     timestamptz NOT NULL DEFAULT now(), -- While it is being sent, when that attempt counts as lost.
    failures   integer NOT NULL DEFAULT 0,
    last_error text NOT NULL DEFAULT '',
    -- Whether the server last refused this recipient for good, which says nothing of the server's health.
    bounced    boolean NOT NULL DEFAULT false,
    CHECK ((kind = 'invitation') = (invite_id IS NOT NULL) AND (kind = 'invitation') = (user_id IS NULL)),
    UNIQUE (user_id, kind, address)
);
CREATE INDEX ON mails ((kind = 'notifications'), due_at);
CREATE INDEX ON mails (invite_id) WHERE invite_id IS NOT NULL;
