-- +goose Up

-- The member whose personal agent is the requester.
ALTER TABLE approvals ADD owner_id uuid;
CREATE INDEX ON approvals (owner_id, community_id, status, created_at, id) WHERE owner_id IS NOT NULL;

-- It spares a search for similar topics the decoding of every draft. False for a write that was held before this migration.
ALTER TABLE approvals ADD opens_topic boolean NOT NULL DEFAULT false;

-- A write that expires early, because its requester was removed, has a reason too.
ALTER TABLE approvals DROP CONSTRAINT approvals_check1,
    ADD CONSTRAINT approvals_reason_check CHECK (status = 'expired' OR (reason IS NOT NULL) = (status IN ('rejected', 'failed')));
