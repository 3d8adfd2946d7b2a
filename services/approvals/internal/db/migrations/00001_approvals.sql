-- +goose Up
-- Messages are stored encoded, as events carry them. What is queried has a column.
CREATE TABLE approvals (
    id              uuid PRIMARY KEY,
    community_id    uuid NOT NULL,
    community_slug  text NOT NULL,
    status          text NOT NULL DEFAULT 'pending'
                    CHECK (status IN ('pending', 'approved', 'applied', 'failed', 'rejected', 'expired')),
    requester_id    uuid NOT NULL,
    title           text NOT NULL,
    cause           bytea NOT NULL, -- hamlet.events.v1.Cause
    draft           bytea NOT NULL, -- hamlet.drafts.v1.Draft
    edited_draft    bytea,          -- hamlet.drafts.v1.Draft
    result          bytea CHECK ((result IS NOT NULL) = (status = 'applied')), -- hamlet.drafts.v1.Published
    reason          text CHECK ((reason IS NOT NULL) = (status IN ('rejected', 'failed'))),
    decided_by_id   uuid CHECK ((decided_by_id IS NULL) = (status IN ('pending', 'expired'))),
    decided_by_name text NOT NULL DEFAULT '',
    decided_at      timestamptz,
    released_at     timestamptz, -- When community was last asked to apply it.
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at      timestamptz NOT NULL DEFAULT now() + interval '14 days'
);
CREATE INDEX ON approvals (community_id, created_at, id);
CREATE INDEX ON approvals (community_id, status, created_at, id);
CREATE INDEX ON approvals (community_id, requester_id, status);
CREATE INDEX ON approvals (expires_at) WHERE status = 'pending';
CREATE INDEX ON approvals (released_at) WHERE status = 'approved';

CREATE TABLE outbox (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL,
    type         text NOT NULL,
    payload      bytea NOT NULL,
    due_at       timestamptz DEFAULT now(), -- Null once NATS has it.
    published_at timestamptz
);
CREATE INDEX ON outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON outbox (published_at) WHERE published_at IS NOT NULL;

-- Its one row names the stream to which the outbox has been published.
CREATE TABLE outbox_stream (epoch text NOT NULL);
INSERT INTO outbox_stream VALUES ('');
