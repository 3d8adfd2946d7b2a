-- +goose Up

-- The topic that already asks the same. That one is never a duplicate itself.
ALTER TABLE topics ADD duplicate_of uuid CHECK (duplicate_of <> id);
CREATE INDEX ON topics (duplicate_of) WHERE duplicate_of IS NOT NULL;
