-- +goose Up

-- The rebuild of an index in an earlier format fills this in.
ALTER TABLE documents ADD author_kind text NOT NULL DEFAULT '';

-- A row for each opening post and article. The triggers below add and remove it with its document.
CREATE TABLE embeddings (
    -- The document's number, which changes whenever the document does.
    number        bigint PRIMARY KEY,
    index_id      integer NOT NULL,
    thread_id     uuid NOT NULL,
    section_id    uuid NOT NULL,
    -- Which model it is. Empty until one has embedded the document.
    model         text NOT NULL DEFAULT '',
    claimed_until timestamptz NOT NULL DEFAULT '-infinity',
    -- Ascends in the order of commits, so that a replica can read what is new.
    serial        bigint,
    -- Two vectors for each passage, its title's and its text's, at one byte to a dimension.
    vectors       bytea
) WITH (toast_tuple_target = 8160);
ALTER TABLE embeddings ALTER vectors SET STORAGE EXTERNAL;
CREATE INDEX embeddings_by_model ON embeddings (model, index_id);
CREATE INDEX embeddings_pending ON embeddings (number) WHERE model = '';
CREATE INDEX embeddings_by_thread ON embeddings (thread_id);
CREATE INDEX embeddings_by_serial ON embeddings (serial) WHERE serial IS NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION add_embeddings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO search.embeddings (number, index_id, thread_id, section_id)
    SELECT number, index_id, thread_id, section_id FROM added WHERE source_type <> 'post';
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION remove_embeddings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM search.embeddings WHERE number = ANY(ARRAY(SELECT number FROM removed WHERE source_type <> 'post'));
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER add_embeddings AFTER INSERT ON documents
REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION add_embeddings();
CREATE TRIGGER remove_embeddings AFTER DELETE ON documents
REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION remove_embeddings();

INSERT INTO embeddings (number, index_id, thread_id, section_id)
SELECT number, index_id, thread_id, section_id FROM documents WHERE source_type <> 'post';
