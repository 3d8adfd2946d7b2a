-- name: ClaimSubmission :execrows
INSERT INTO submissions (id) VALUES (@id) ON CONFLICT DO NOTHING;

-- name: GetSubmission :one
SELECT outcome, extract(epoch FROM now() - created_at)::integer AS age_seconds FROM submissions WHERE id = @id;

-- name: SetSubmissionOutcome :exec
UPDATE submissions SET outcome = @outcome WHERE id = @id;

-- name: DeleteSubmission :exec
DELETE FROM submissions WHERE id = @id;

-- name: PruneSubmissions :exec
DELETE FROM submissions WHERE created_at < now() - interval '1 day';
