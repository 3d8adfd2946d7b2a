-- +goose Up

ALTER TABLE communities ADD record_questions boolean NOT NULL DEFAULT true;

-- How many questions it has settled.
ALTER TABLE standings ADD deflections bigint NOT NULL DEFAULT 0;
