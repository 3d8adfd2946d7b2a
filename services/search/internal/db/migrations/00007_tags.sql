-- +goose Up

-- Those of its thread or article. Null if there are none.
ALTER TABLE documents ADD tags text[];
