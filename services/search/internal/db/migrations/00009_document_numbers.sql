-- +goose Up

-- It looks up each id by the whole primary key. With `id = ANY(ids)`, a plan that was cached while
-- the table was small reads all of an index's documents instead, which makes an import quadratic.
-- +goose StatementBegin
CREATE FUNCTION document_numbers(index_ids integer[], ids uuid[]) RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN ARRAY(
        SELECT found.number FROM unnest(index_ids) AS wanted_index, unnest(ids) AS wanted_id,
            LATERAL (SELECT d.number FROM documents d WHERE d.index_id = wanted_index AND d.id = wanted_id LIMIT 1) AS found);
END $$;
-- +goose StatementEnd
