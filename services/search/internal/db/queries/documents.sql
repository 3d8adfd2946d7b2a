-- name: InsertDocuments :copyfrom
INSERT INTO documents (
    index_id, id, thread_id, category_id, author_id, created_at, title_length, body_length, is_solution,
    solved, source_type, frequencies, slug, title, author, content, lexemes, wording
) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18);

-- name: DeleteDocuments :many
DELETE FROM documents WHERE index_id = @index_id AND id = ANY(@ids::uuid[])
RETURNING title_length, body_length, lexemes;

-- Until it is merged, every search of every community reads the whole pending list.
-- name: MergePendingLexemes :exec
SELECT gin_clean_pending_list('documents_lexemes');

-- name: PurgeDocuments :many
DELETE FROM documents
WHERE ctid = ANY(ARRAY(SELECT d.ctid FROM documents d WHERE d.index_id = @index_id LIMIT 1000))
RETURNING id;

-- name: GetDocuments :many
SELECT i.community_id, d.id, d.thread_id, d.category_id, d.author_id, d.created_at, d.is_solution, d.source_type,
    d.frequencies, d.slug, d.title, d.author, d.content
FROM documents d JOIN indexes i ON i.id = d.index_id
WHERE d.index_id = ANY(@index_ids::integer[]) AND i.id = ANY(@index_ids::integer[]) AND d.id = ANY(@ids::uuid[]);

-- name: ListSolutions :many
SELECT id FROM documents WHERE index_id = ANY(@index_ids::integer[]) AND thread_id = ANY(@thread_ids::uuid[]) AND is_solution;
