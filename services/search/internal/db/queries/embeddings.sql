-- "Another model" is written as two ranges, because an index cannot serve <>. With an empty model, any embedding counts as done.
-- name: CountPendingEmbeddings :one
SELECT count(*) FROM embeddings WHERE index_id = @index_id AND (model = '' OR @model::text <> '' AND (model < @model OR model > @model));

-- Newest first, so that an import does not delay a new post. The claim keeps other replicas off a document,
-- and keeps a document that the model rejects from blocking the rest.
-- name: ClaimPendingEmbeddings :many
WITH claimed AS (
    UPDATE embeddings SET claimed_until = now() + interval '1 minute' WHERE number = ANY(ARRAY(
        SELECT e.number FROM embeddings e WHERE e.model = '' AND e.claimed_until < now()
        AND (SELECT i.state FROM indexes i WHERE i.id = e.index_id) = 'live'
        ORDER BY e.number DESC LIMIT @most::integer FOR UPDATE SKIP LOCKED
    )) RETURNING number
)
SELECT d.* FROM documents d WHERE d.number = ANY(ARRAY(SELECT number FROM claimed));

-- name: DiscardOtherEmbeddings :execrows
UPDATE embeddings SET model = '', serial = NULL, vectors = NULL, claimed_until = '-infinity'
WHERE number = ANY(ARRAY(SELECT e.number FROM embeddings e WHERE e.model > '' AND e.model < @model OR e.model > @model LIMIT 1000 FOR UPDATE SKIP LOCKED));

-- Serialises saves across replicas, so that serials commit in order.
-- name: LockEmbeddings :exec
SELECT pg_advisory_xact_lock(hashtextextended('hamlet embeddings', 0));

-- Skips rows that the indexer is deleting, so that neither waits for the other.
-- name: SaveEmbeddings :exec
UPDATE embeddings SET model = @model, serial = nextval('numbers'), vectors = (@vectors::bytea[])[array_position(@numbers::bigint[], number)]
WHERE number = ANY(ARRAY(SELECT e.number FROM embeddings e WHERE e.number = ANY(@numbers::bigint[]) FOR UPDATE SKIP LOCKED));

-- name: ListEmbeddingsAfter :many
SELECT number, section_id, serial::bigint, vectors FROM embeddings WHERE serial > @after::bigint AND model = @model ORDER BY serial LIMIT 2000;

-- name: GetEmbeddingTotals :one
SELECT count(*) AS documents, coalesce(pg_sequence_last_value('numbers'), 0)::bigint AS last_serial FROM embeddings WHERE serial IS NOT NULL;

-- name: GetEmbeddings :many
SELECT e.number, e.index_id, e.thread_id, e.section_id, e.vectors FROM embeddings e
WHERE (e.number = ANY(@numbers::bigint[]) OR e.thread_id = ANY(@thread_ids::uuid[])) AND e.model || '' = @model::text
AND (SELECT i.state FROM indexes i WHERE i.id = e.index_id) = 'live';

-- name: ListEmbeddingModels :many
SELECT id::text, probe FROM embedding_models WHERE name = @name ORDER BY id;

-- name: AddEmbeddingModel :one
INSERT INTO embedding_models (name, probe) VALUES (@name, @probe) RETURNING id::text;

-- name: ListEmbeddedDocuments :many
SELECT d.id, d.title, d.content, e.model, e.vectors FROM documents d JOIN embeddings e ON e.number = d.number
WHERE d.number = ANY(document_numbers(ARRAY[@index_id::integer], @ids::uuid[])) AND e.model || '' <> '';
