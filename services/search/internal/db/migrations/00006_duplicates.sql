-- +goose Up

-- For an opening post, the thread that it is a duplicate of.
ALTER TABLE documents ADD duplicate_of uuid;
