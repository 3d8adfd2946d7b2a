-- name: InsertDocuments :copyfrom
INSERT INTO documents (
    index_id, id, number, copy_number, thread_id, section_id, author_id, created_at,
    is_solution, solved, source_type, slug, title, author, content, author_kind, duplicate_of, tags
) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18);

-- name: DeleteDocuments :many
DELETE FROM documents WHERE number = ANY(document_numbers(ARRAY[@index_id::integer], @ids::uuid[])) RETURNING number, copy_number;

-- name: PurgeDocuments :many
DELETE FROM documents
WHERE ctid = ANY(ARRAY(SELECT d.ctid FROM documents d WHERE d.index_id = @index_id LIMIT 5000))
RETURNING copy_number;

-- A batch is limited like the feed's: at most 1,000 documents, and about 2 MiB.
-- name: ListDocumentsAfter :many
SELECT d.* FROM documents d WHERE d.number = ANY(ARRAY(
    SELECT batch.number FROM (
        SELECT n.number, sum(octet_length(n.content)) OVER (ORDER BY n.id ROWS UNBOUNDED PRECEDING) - octet_length(n.content) AS bytes_before
        FROM documents n WHERE n.index_id = @index_id AND n.id > @after ORDER BY n.id LIMIT 1000
    ) AS batch WHERE batch.bytes_before < 2 << 20
)) ORDER BY d.id;

-- Documents past the end of copy_numbers have their copy number cleared.
-- name: SetCopyNumbers :exec
UPDATE documents SET copy_number = (@copy_numbers::bigint[])[array_position(@numbers::bigint[], number)]
WHERE number = ANY(@numbers::bigint[]);

-- name: GetDocuments :many
SELECT * FROM documents WHERE number = ANY(@numbers::bigint[]) OR copy_number = ANY(@numbers::bigint[]);

-- Returns each thread's opening post or article, and its solution.
-- name: GetThreads :many
SELECT d.* FROM documents d WHERE d.number = ANY(document_numbers(@index_ids::integer[], @thread_ids::uuid[]))
UNION ALL
SELECT d.* FROM documents d WHERE d.thread_id = ANY(@thread_ids::uuid[]) AND d.is_solution;

-- name: GetDocumentNumbers :many
SELECT d.number, d.copy_number FROM documents d WHERE d.number = ANY(document_numbers(@index_ids::integer[], @ids::uuid[]));
