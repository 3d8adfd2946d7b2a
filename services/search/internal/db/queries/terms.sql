-- name: GetFrequencies :many
SELECT term, documents FROM terms WHERE index_id = @index_id AND term = ANY(@terms::text[]);

-- name: AddToFrequencies :many
WITH counted AS (
    INSERT INTO terms (index_id, term, documents)
    SELECT @index_id, unnest(@terms::text[]), unnest(@changes::integer[])
    ON CONFLICT (index_id, term) DO UPDATE SET documents = terms.documents + excluded.documents
    RETURNING term, documents
)
SELECT term AS unused FROM counted WHERE documents = 0;

-- name: DeleteTerms :exec
DELETE FROM terms WHERE index_id = @index_id AND term = ANY(@terms::text[]);

-- name: PurgeTerms :execrows
DELETE FROM terms
WHERE ctid = ANY(ARRAY(SELECT t.ctid FROM terms t WHERE t.index_id = @index_id LIMIT 10000));
