-- name: ListStandings :many
SELECT sqlc.embed(s),
       coalesce((SELECT r.rating FROM ratings r WHERE r.answer_id = s.answer_id AND r.rater_id = sqlc.narg(rater_id)), '')::text AS my_rating
FROM standings s WHERE s.answer_id = ANY((SELECT @ids::uuid[])::uuid[]);

-- Every search runs it, so subqueries keep each step a probe of a primary key, under one plan.
-- name: DescribeAnswers :many
SELECT wanted::uuid AS id, coalesce(s.helpful_count, 0) AS helpful_count, coalesce(s.outdated, false) AS outdated,
       s.public_note, s.confirmed_at,
       coalesce((SELECT (SELECT a.label FROM actors a WHERE a.id = p.approved_by) FROM posts p WHERE p.id = wanted), '')::text AS approver
FROM unnest((SELECT @ids::uuid[])::uuid[]) AS wanted
LEFT JOIN standings s ON s.answer_id = wanted;

-- It changes no row if the rater has already said the same.
-- name: PutRating :execrows
WITH standing AS (INSERT INTO standings (answer_id, community_id) VALUES (@answer_id, @community_id) ON CONFLICT DO NOTHING)
INSERT INTO ratings AS r (answer_id, rater_id, rating, note, note_is_public) VALUES (@answer_id, @rater_id, @rating, @note, @note_is_public)
ON CONFLICT (answer_id, rater_id) DO UPDATE
SET rating = excluded.rating, note = excluded.note, note_is_public = excluded.note_is_public, rated_at = now()
WHERE (r.rating, r.note) <> (excluded.rating, excluded.note);

-- name: DeleteRating :execrows
DELETE FROM ratings WHERE answer_id = @answer_id AND rater_id = @rater_id;

-- name: ConfirmAnswer :exec
WITH settled AS (DELETE FROM ratings r WHERE r.answer_id = @answer_id AND r.rating = 'outdated')
INSERT INTO standings (answer_id, community_id, confirmed_at) VALUES (@answer_id, @community_id, now())
ON CONFLICT (answer_id) DO UPDATE SET confirmed_at = now();

-- name: ListAnswersToReview :many
SELECT sqlc.embed(s), p.topic_id, coalesce(t.slug, r.slug)::text AS slug, coalesce(t.title, r.title)::text AS title, a.label AS author
FROM standings s
LEFT JOIN posts p ON p.id = s.answer_id
LEFT JOIN topics t ON t.id = p.topic_id
LEFT JOIN articles r ON r.id = s.answer_id
JOIN actors a ON a.id = coalesce(p.author_id, r.author_id)
WHERE s.community_id = @community_id AND s.outdated = @outdated
  AND (s.helpful_count, s.answer_id) < (@below_count::integer, @below_id::uuid)
  AND (s.helpful_count >= @least_helpful::integer OR s.deflections >= 10)
  AND (s.outdated OR greatest(s.confirmed_at, p.edited_at, p.created_at, r.updated_at) < now() - interval '1 year')
ORDER BY s.helpful_count DESC, s.answer_id DESC LIMIT @row_limit;

-- name: IsAccount :one
SELECT EXISTS (SELECT FROM users WHERE id = @id AND deactivated_at IS NULL);
