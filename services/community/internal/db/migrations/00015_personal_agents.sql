-- +goose Up

ALTER TABLE communities
    ADD personal_agents text NOT NULL DEFAULT 'self_approved' CHECK (personal_agents IN ('off', 'moderated', 'self_approved'));

-- A personal agent's owner is on its actor, so that what it wrote stays theirs after it is deleted.
-- owner_name copies the owner's name, since a generated column cannot read another row.
ALTER TABLE actors
    ADD owner_id   uuid REFERENCES users,
    ADD owner_name text,
    ADD CHECK ((owner_id IS NULL) = (owner_name IS NULL) AND (owner_id IS NULL OR kind = 'agent')),
    DROP label;
ALTER TABLE actors
    ADD label text NOT NULL GENERATED ALWAYS AS (
        CASE kind WHEN 'agent' THEN coalesce(owner_name || '''s ', '') || name || ' (agent)' ELSE name END) STORED;
CREATE INDEX ON actors (owner_id, community_id) WHERE owner_id IS NOT NULL;

-- Set while someone other than its owner has disabled a personal agent, which its owner then cannot undo.
ALTER TABLE agents ADD disabled_by_admin boolean NOT NULL DEFAULT false;

-- A person is in a group if an admin added them, or if these two lists share a name. A person's is from their last single sign-on.
ALTER TABLE users ADD provider_groups text[] NOT NULL DEFAULT '{}', ADD provider_groups_read_at timestamptz;
ALTER TABLE groups ADD provider_groups text[] NOT NULL DEFAULT '{}';
