-- name: ShareSections :one
UPDATE indexes SET sections = @sections::uuid[], recopy_after = '00000000-0000-0000-0000-000000000000' WHERE id = @id RETURNING *;

-- name: AdvanceRecopy :exec
UPDATE indexes SET recopy_after = sqlc.narg(recopy_after) WHERE id = @id;

-- name: ListDocumentIDs :many
SELECT id FROM documents WHERE index_id = @index_id AND id > @after ORDER BY id LIMIT @row_limit;

-- A copy's lexemes lose the index's suffix, so that a term has one posting list for the whole network.
-- name: InsertCopies :many
INSERT INTO copies (index_id, id, thread_id, section_id, title_length, body_length, solved, source_type, frequencies, lexemes)
SELECT d.index_id, d.id, d.thread_id, coalesce(d.category_id, i.community_id), d.title_length, d.body_length, d.solved, d.source_type,
    d.frequencies, array_to_tsvector(ARRAY(SELECT split_part(spelled, '@', 1) FROM unnest(tsvector_to_array(d.lexemes)) AS spelled))
FROM documents d JOIN indexes i ON i.id = d.index_id
WHERE d.index_id = @index_id AND d.id = ANY(@ids::uuid[]) AND coalesce(d.category_id, i.community_id) = ANY(i.sections)
ON CONFLICT DO NOTHING
RETURNING title_length, body_length, lexemes;

-- name: DeleteCopies :many
DELETE FROM copies
WHERE index_id = @index_id AND id = ANY(@ids::uuid[]) AND section_id <> ALL(coalesce(@kept_sections::uuid[], '{}'))
RETURNING title_length, body_length, lexemes;

-- name: MergePendingCopies :exec
SELECT gin_clean_pending_list('copies_lexemes');
