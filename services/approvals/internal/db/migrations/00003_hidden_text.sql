-- +goose Up

-- It spares a list the parsing of every draft. Null for a write that was held before this migration.
ALTER TABLE approvals ADD COLUMN has_hidden_text boolean;
