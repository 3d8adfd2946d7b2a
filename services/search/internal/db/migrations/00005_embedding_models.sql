-- +goose Up

-- A folder or a server may hold another model under the same name, so a model is also known by what it makes of one text.
-- embeddings.model has the id, as text.
CREATE TABLE embedding_models (
    id    integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name  text NOT NULL,
    probe real[] NOT NULL
);
