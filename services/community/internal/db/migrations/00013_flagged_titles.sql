-- +goose Up

-- A topic's title as it was when it was flagged. Resolving erases it, with the content.
ALTER TABLE flags ADD COLUMN title text NOT NULL DEFAULT '';
