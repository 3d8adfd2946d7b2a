-- +goose Up
CREATE TABLE communities (
    id uuid PRIMARY KEY
);
