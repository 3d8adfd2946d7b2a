-- +goose Up
CREATE TABLE endpoints (
    id              uuid PRIMARY KEY,
    community_id    uuid NOT NULL,
    community_slug  text NOT NULL,
    url             text NOT NULL,
    description     text NOT NULL,
    events          text[] NOT NULL,
    status          text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'paused', 'disabled')),
    disabled_reason text CHECK ((disabled_reason IS NOT NULL) = (status = 'disabled')),
    failing_since   timestamptz,
    not_before      timestamptz NOT NULL DEFAULT now(), -- A receiver that is overloaded can put it off.
    created_at      timestamptz NOT NULL
);
CREATE INDEX ON endpoints (community_id, id);

CREATE TABLE secrets (
    endpoint_id uuid NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    sealed      bytea NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at  timestamptz, -- Null for the current one.
    PRIMARY KEY (endpoint_id, created_at)
);

-- An event is fanned out once, so one that comes again is not judged by the endpoints' later choices.
CREATE TABLE seen_events (
    id           uuid PRIMARY KEY,
    community_id uuid NOT NULL,
    seen_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON seen_events (seen_at);

-- The queue, and the log.
CREATE TABLE deliveries (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    community_id uuid NOT NULL,
    endpoint_id  uuid NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    event_id     uuid NOT NULL,
    event_type   text NOT NULL,
    request_id   text NOT NULL,
    body         bytea NOT NULL,
    status       text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'succeeded', 'failed')),
    failures     integer NOT NULL DEFAULT 0, -- Since it was queued or last replayed.
    due_at       timestamptz DEFAULT now() CHECK ((due_at IS NOT NULL) = (status = 'pending')),
    leased_until timestamptz,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (endpoint_id, event_id)
);
CREATE INDEX ON deliveries (endpoint_id, created_at, id);
CREATE INDEX ON deliveries (endpoint_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON deliveries (endpoint_id, leased_until) WHERE leased_until IS NOT NULL;
CREATE INDEX ON deliveries (endpoint_id, updated_at) WHERE status = 'failed';
CREATE INDEX ON deliveries (updated_at);

CREATE TABLE attempts (
    delivery_id uuid NOT NULL REFERENCES deliveries ON DELETE CASCADE,
    started_at  timestamptz NOT NULL,
    duration_ms integer NOT NULL,
    status_code integer,
    response    text NOT NULL,
    error       text CHECK ((error IS NULL) <> (status_code IS NULL))
);
CREATE INDEX ON attempts (delivery_id, started_at);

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
