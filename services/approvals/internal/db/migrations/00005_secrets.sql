-- +goose Up

-- Whether it was held with a secret in it, and that has not been masked since.
ALTER TABLE approvals ADD has_secrets boolean NOT NULL DEFAULT false;
