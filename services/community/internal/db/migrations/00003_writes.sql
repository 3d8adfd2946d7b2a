-- +goose Up
-- Names are copied in, so that an entry reads the same after its actor is renamed or gone.
CREATE TABLE audit_entries (
    id                 uuid PRIMARY KEY,
    community_id       uuid, -- Null for a change to the installation or to an account.
    action             text NOT NULL,
    target_id          uuid NOT NULL,
    details            jsonb,
    actor_id           uuid,
    actor_kind         text NOT NULL,
    actor_name         text NOT NULL,
    key_id             uuid,
    transport          text NOT NULL,
    request_id         text NOT NULL,
    follows_request_id text,
    approved_by_id     uuid,
    approved_by_name   text NOT NULL,
    created_at         timestamptz NOT NULL
);
CREATE INDEX ON audit_entries (community_id, created_at, id);
CREATE INDEX ON audit_entries (request_id);
CREATE INDEX ON audit_entries (follows_request_id) WHERE follows_request_id IS NOT NULL;
CREATE INDEX ON audit_entries (actor_id, created_at);
CREATE INDEX ON audit_entries (target_id);

-- +goose StatementBegin
CREATE FUNCTION keep_audit_entries() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'DELETE' AND OLD.community_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM communities WHERE id = OLD.community_id) THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'the audit log is append-only: an entry goes only with its community';
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON audit_entries FOR EACH ROW EXECUTE FUNCTION keep_audit_entries();
CREATE TRIGGER no_truncation BEFORE TRUNCATE ON audit_entries EXECUTE FUNCTION keep_audit_entries();

-- What lets a repeated write be recognised. Its id is that of the post it made, and of its approval if it was held.
CREATE TABLE receipts (
    id              uuid PRIMARY KEY,
    community_id    uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    actor_id        uuid NOT NULL,
    fingerprint     bytea NOT NULL,
    idempotency_key text,
    held            boolean NOT NULL,
    result          bytea CHECK (held OR result IS NOT NULL), -- Null until it is published.
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON receipts (actor_id, fingerprint);
CREATE INDEX ON receipts (actor_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX ON receipts (created_at);

-- The outcome of each approved write, kept for as long as its community, so that no repeat can ever apply it again.
CREATE TABLE settlements (
    approval_id  uuid PRIMARY KEY,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    settlement   bytea NOT NULL
);
CREATE INDEX ON settlements (community_id);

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
