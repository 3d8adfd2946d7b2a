-- +goose Up

-- The forms that the pages have carried out. Neither column says anything to someone who lacks the form itself.
CREATE TABLE submissions (
    id         bytea PRIMARY KEY,
    outcome    bytea, -- Null while it is under way.
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON submissions (created_at);
