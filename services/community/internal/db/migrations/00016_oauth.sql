-- +goose Up

-- Clients that registered themselves. One whose id is the URL of a metadata document has no row.
CREATE TABLE oauth_clients (
    id            text PRIMARY KEY,
    name          text NOT NULL,
    redirect_uris text[] NOT NULL,
    expires_at    timestamptz NOT NULL -- It is kept beyond this while an agent has it.
);
CREATE INDEX ON oauth_clients (expires_at);

-- The OAuth client for which consent made this agent.
ALTER TABLE agents ADD client_id text;
CREATE INDEX ON agents (client_id) WHERE client_id IS NOT NULL;

-- A key of the kind 'oauth' holds a grant's current access token, so a token is checked and revoked as any key is.
ALTER TABLE keys DROP CONSTRAINT keys_kind_check, ADD CHECK (kind IN ('sign_in', 'user', 'agent', 'oauth'));

CREATE TABLE oauth_grants (
    key_id         uuid PRIMARY KEY REFERENCES keys ON DELETE CASCADE,
    scopes         text[] NOT NULL,
    redirect_uri   text NOT NULL,
    code_hash      bytea NOT NULL UNIQUE,
    code_challenge text NOT NULL,
    -- Both are null until the code is redeemed. All of a grant's refresh tokens start alike, which family_hash
    -- is the hash of. So a spent one is recognized without being stored.
    family_hash    bytea UNIQUE,
    refresh_hash   bytea
);

ALTER TABLE users ADD signed_out_at timestamptz;

-- A grant lapses if its code was not redeemed in time, or 30 days after the later of its consent and its owner's last live sign-in.
CREATE VIEW lapsed_grants AS
SELECT k.id AS key_id, u.id AS owner_id
FROM oauth_grants o JOIN keys k ON k.id = o.key_id JOIN actors a ON a.id = k.actor_id JOIN users u ON u.id = a.owner_id
WHERE o.family_hash IS NULL AND k.expires_at < now()
   OR greatest(k.created_at, u.signed_out_at, (SELECT max(s.expires_at) FROM keys s WHERE s.actor_id = u.id AND s.kind = 'sign_in'))
      < now() - interval '30 days';
