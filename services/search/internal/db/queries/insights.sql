-- It locks the day's row, so that replicas group a community's questions one batch at a time. It returns the day's undeflected ones.
-- name: CountQuestions :one
INSERT INTO question_counts AS c (community_id, day, questions, deflected)
VALUES (@community_id, date_trunc('day', now(), 'UTC'), @questions, @deflected)
ON CONFLICT (community_id, day) DO UPDATE SET questions = c.questions + excluded.questions, deflected = c.deflected + excluded.deflected
RETURNING (c.questions - c.deflected)::integer;

-- name: ListWeeklyCounts :many
SELECT date_trunc('week', day, 'UTC')::timestamptz AS week, sum(questions)::integer AS questions, sum(deflected)::integer AS deflected
FROM question_counts WHERE community_id = @community_id AND day >= @since GROUP BY 1;

-- These are the gaps that a new question may join: those asked most recently, and any with the same terms.
-- name: ListCandidateGaps :many
SELECT g.id, first.text, first.terms, first.model, first.vector FROM (
    (SELECT recent.id FROM gaps recent WHERE recent.community_id = @community_id ORDER BY recent.last_asked_at DESC LIMIT 2000)
    UNION
    SELECT same.id FROM gaps same WHERE same.fingerprint = ANY(@fingerprints::bigint[]) AND same.community_id = @community_id
) AS g, LATERAL (SELECT * FROM questions q WHERE q.gap_id = g.id ORDER BY q.asked_at, q.id LIMIT 1) AS first;

-- name: AddQuestion :batchexec
WITH gap AS (
    INSERT INTO gaps AS g (id, community_id, fingerprint, count, first_asked_at, last_asked_at, shared_sections, restricted, only_searched)
    VALUES (@gap_id, @community_id, @fingerprint, 1, @asked_at, @asked_at, @sections::uuid[], cardinality(@sections::uuid[]) > 0, @searched)
    ON CONFLICT (id) DO UPDATE SET
        count = g.count + 1,
        last_asked_at = greatest(g.last_asked_at, excluded.last_asked_at),
        shared_sections = ARRAY(SELECT unnest(g.shared_sections) INTERSECT SELECT unnest(excluded.shared_sections)),
        restricted = g.restricted OR excluded.restricted,
        only_searched = g.only_searched AND excluded.only_searched)
INSERT INTO questions (gap_id, asked_at, text, terms, model, vector) VALUES (@gap_id, @asked_at, @text, @terms, @model, @vector);

-- A gap's count since a time is at most its whole count. So after the 100 largest gaps have been counted,
-- only those that are larger than the 25th of them need to be.
-- name: ListCommonestGaps :many
WITH largest AS (
    SELECT g.id, asked_since(g.id, g.count, g.first_asked_at, @since::timestamptz) AS count FROM (
        SELECT * FROM gaps o WHERE o.community_id = @community_id AND o.last_asked_at >= @since::timestamptz
        ORDER BY o.count DESC, o.last_asked_at DESC LIMIT 100) AS g),
others AS (
    SELECT g.id, asked_since(g.id, g.count, g.first_asked_at, @since::timestamptz) AS count FROM gaps g
    WHERE g.community_id = @community_id AND g.last_asked_at >= @since::timestamptz AND g.id NOT IN (SELECT largest.id FROM largest)
      AND g.count > (SELECT largest.count FROM largest ORDER BY largest.count DESC OFFSET 24 LIMIT 1)),
commonest AS (
    SELECT g.id, counted.count, g.last_asked_at, g.shared_sections, g.restricted, g.only_searched, g.checked_version
    FROM (SELECT * FROM largest UNION ALL SELECT * FROM others) AS counted, LATERAL (SELECT * FROM gaps WHERE gaps.id = counted.id LIMIT 1) AS g
    ORDER BY counted.count DESC, g.last_asked_at DESC LIMIT 25)
SELECT c.id, c.count::integer AS count, c.last_asked_at, c.shared_sections, c.restricted, c.only_searched, c.checked_version,
       (SELECT q.text FROM questions q WHERE q.gap_id = c.id ORDER BY q.asked_at, q.id LIMIT 1)::text AS question,
       ARRAY(SELECT q.text FROM questions q WHERE q.gap_id = c.id ORDER BY q.asked_at DESC LIMIT 20)::text[] AS latest
FROM commonest c ORDER BY c.count DESC, c.last_asked_at DESC;

-- name: MarkGapsChecked :exec
UPDATE gaps SET checked_version = @version WHERE id = ANY(ARRAY(SELECT g.id FROM gaps g WHERE g.id = ANY(@ids::uuid[]) FOR UPDATE SKIP LOCKED));

-- name: DeleteGap :execrows
DELETE FROM gaps WHERE id = @id AND community_id = @community_id;

-- name: PruneQuestions :exec
WITH old_counts AS (DELETE FROM question_counts WHERE day < now() - interval '2 years'),
old AS (DELETE FROM questions WHERE asked_at < now() - interval '90 days' RETURNING gap_id),
lost AS (SELECT gap_id, count(*) AS count FROM old GROUP BY gap_id),
emptied AS (DELETE FROM gaps g USING lost WHERE g.id = lost.gap_id AND g.count <= lost.count)
UPDATE gaps g SET count = g.count - lost.count, first_asked_at = now() - interval '90 days'
FROM lost WHERE g.id = lost.gap_id AND g.count > lost.count;

-- name: DeleteInsights :exec
WITH counts AS (DELETE FROM question_counts c WHERE c.community_id = @community_id)
DELETE FROM gaps g WHERE g.community_id = @community_id;

-- The terms and the vector of a question have the text too, so the whole question goes.
-- name: DeleteQuestionsHaving :exec
WITH gone AS (
    DELETE FROM questions q USING gaps g
    WHERE g.id = q.gap_id AND g.community_id = @community_id
      AND EXISTS (SELECT FROM unnest(@texts::text[]) AS needle WHERE strpos(lower(q.text), lower(needle)) > 0)
    RETURNING q.gap_id),
lost AS (SELECT gap_id, count(*) AS count FROM gone GROUP BY gap_id),
emptied AS (DELETE FROM gaps g USING lost WHERE g.id = lost.gap_id AND g.count <= lost.count)
UPDATE gaps g SET count = g.count - lost.count FROM lost WHERE g.id = lost.gap_id AND g.count > lost.count;
