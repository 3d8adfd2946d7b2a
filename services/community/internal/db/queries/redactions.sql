-- name: InsertRedaction :exec
INSERT INTO redactions (id, community_id, person_id, olds, news, event_id)
VALUES (@id, sqlc.narg(community_id), sqlc.narg(person_id), coalesce(@olds::text[], '{}'), coalesce(@news::text[], '{}'), @event_id);

-- name: GetRedaction :one
SELECT sqlc.embed(r), o.awaiting, coalesce(v.version, 0)::bigint AS content_version
FROM redactions r LEFT JOIN outbox o ON o.id = r.event_id LEFT JOIN content_versions v ON v.community_id = r.community_id
WHERE r.id = @id;

-- name: EndRedactionPasses :exec
UPDATE redactions r SET pass_ended_at = now(),
    olds = CASE r.pass WHEN 1 THEN r.olds ELSE '{}' END, news = CASE r.pass WHEN 1 THEN r.news ELSE '{}' END
WHERE r.pass_ended_at IS NULL AND NOT EXISTS (SELECT FROM outbox o WHERE o.id = r.event_id);

-- name: ListRedactionsToRepeat :many
SELECT sqlc.embed(r), coalesce(c.slug, '')::text AS community_slug FROM redactions r LEFT JOIN communities c ON c.id = r.community_id
WHERE r.pass = 1 AND r.pass_ended_at < now() - make_interval(secs => @pause_seconds::float8);

-- name: StartSecondPass :execrows
UPDATE redactions SET pass = 2, pass_started_at = clock_timestamp(), pass_ended_at = NULL, event_id = @event_id,
    olds = coalesce(@olds::text[], '{}'), news = coalesce(@news::text[], '{}')
WHERE id = @id AND pass = 1;

-- name: AllowRedactingTheAuditLog :exec
SELECT set_config('hamlet.redacting', 'on', true);

-- A flagged message is left out, as all messages are.
-- name: FindPlaces :many
WITH found AS (
    SELECT CASE WHEN p.id = p.topic_id THEN 'topic' ELSE 'reply' END AS kind, p.id FROM posts p
    WHERE p.community_id = @community_id AND has_any(p.content, @olds::text[])
    UNION
    SELECT 'topic', t.id FROM topics t
    WHERE t.community_id = @community_id AND t.deleted_at IS NULL AND (
        has_any(concat_ws(E'\n', t.title, '/t/' || t.slug), @olds::text[]) OR t.tags <> redacted_tags(t.tags, @olds::text[]))
    UNION
    SELECT 'article', r.id FROM articles r
    WHERE r.community_id = @community_id AND r.deleted_at IS NULL AND (
        has_any(concat_ws(E'\n', r.title, '/kb/' || r.slug, r.content), @olds::text[]) OR r.tags <> redacted_tags(r.tags, @olds::text[]))
    UNION
    SELECT 'revision', v.post_id FROM revisions v
    WHERE v.community_id = @community_id AND has_any(concat_ws(E'\n', v.title, v.content), @olds::text[])
    UNION
    SELECT 'rating', g.answer_id FROM ratings g JOIN standings s ON s.answer_id = g.answer_id
    WHERE s.community_id = @community_id AND has_any(g.note, @olds::text[])
    UNION
    SELECT 'flag', f.id FROM flags f
    WHERE f.community_id = @community_id AND f.target_type <> 'message'
      AND has_any(concat_ws(E'\n', f.title, f.content, f.reason, f.details, f.note), @olds::text[])),
first AS (SELECT found.kind, found.id FROM found ORDER BY found.id, found.kind DESC LIMIT 100)
SELECT first.kind::text AS kind, first.id, p.topic_id, coalesce(t.title, r.title, f.reason, '')::text AS title,
       (SELECT count(*) FROM found)::integer AS count
FROM first LEFT JOIN posts p ON p.id = first.id LEFT JOIN topics t ON t.id = p.topic_id
LEFT JOIN articles r ON r.id = first.id LEFT JOIN flags f ON f.id = first.id
ORDER BY first.id, first.kind DESC;

-- A long title's slug is cut short, and may end in the start of the text. So those are listed too.
-- name: ListSlugsToCheck :many
WITH live AS (
    SELECT t.id::text, '/t/' AS section, t.slug, t.title FROM topics t
    WHERE t.community_id = @community_id AND t.deleted_at IS NULL AND strpos(t.slug, @start::text) > 0
    UNION ALL
    SELECT r.id::text, '/kb/', r.slug, r.title FROM articles r
    WHERE r.community_id = @community_id AND r.deleted_at IS NULL AND strpos(r.slug, @start::text) > 0),
texts AS (
    SELECT p.content FROM posts p WHERE p.community_id = @community_id
    UNION ALL SELECT r.content FROM articles r WHERE r.community_id = @community_id
    UNION ALL SELECT v.content FROM revisions v WHERE v.community_id = @community_id
    UNION ALL SELECT m.content FROM messages m WHERE m.community_id = @community_id),
linked AS (
    SELECT DISTINCT link[1] AS section, link[2] AS slug
    FROM texts, communities c, regexp_matches(texts.content, '/c/' || c.slug || '(/t/|/kb/)([a-z0-9_-]+)', 'g') AS link
    WHERE c.id = @community_id AND strpos(texts.content, @start::text) > 0)
SELECT coalesce(live.id, '')::text AS id, coalesce(live.section, linked.section)::text AS section,
       coalesce(live.slug, linked.slug)::text AS slug, coalesce(live.title, '')::text AS title
FROM live FULL JOIN linked ON linked.section = live.section AND linked.slug = live.slug
ORDER BY length(coalesce(live.slug, linked.slug)) DESC;

-- name: ChangeSlug :exec
WITH former AS (
    INSERT INTO former_slugs (community_id, slug, target_id) VALUES (@community_id, erased_slug(@community_id, @former::text), @id)
    ON CONFLICT DO NOTHING),
its_posts AS (UPDATE posts p SET version = @version WHERE p.topic_id = @id AND p.deleted_at IS NULL),
article AS (UPDATE articles r SET slug = @slug, version = @version WHERE r.id = @id)
UPDATE topics t SET slug = @slug WHERE t.id = @id;

-- A name is a slug from before a redaction, or SOURCE~ID, by which imported posts link to each other.
-- name: FindByOtherName :many
SELECT f.target_id FROM former_slugs f WHERE f.community_id = @community_id AND f.slug = erased_slug(@community_id, @name::text)
UNION ALL
SELECT coalesce(p.topic_id, i.target_id) FROM imported_records i LEFT JOIN posts p ON p.id = i.target_id
WHERE i.community_id = @community_id AND i.kind IN ('post', 'article')
  AND i.source = substring(@name::text FROM '^(.*)~') AND i.source_id = substring(@name::text FROM '[^~]*$');

-- name: RedactTopics :many
UPDATE topics t SET title = redacted(t.title, @olds::text[], @news::text[]), source_url = redacted(t.source_url, @olds::text[], @news::text[]),
    tags = redacted_tags(t.tags, @olds::text[])
WHERE t.community_id = @community_id
  AND (has_any(concat_ws(E'\n', t.title, t.source_url), @olds::text[]) OR t.tags <> redacted_tags(t.tags, @olds::text[]))
RETURNING t.id;

-- name: RedactPosts :many
UPDATE posts p SET content = redacted(p.content, @olds::text[], @news::text[]), version = @version
WHERE p.community_id = @community_id AND has_any(p.content, @olds::text[])
RETURNING p.id;

-- name: RedactArticles :many
UPDATE articles r SET title = redacted(r.title, @olds::text[], @news::text[]), content = redacted(r.content, @olds::text[], @news::text[]),
    tags = redacted_tags(r.tags, @olds::text[]), version = @version
WHERE r.community_id = @community_id
  AND (has_any(concat_ws(E'\n', r.title, r.content), @olds::text[]) OR r.tags <> redacted_tags(r.tags, @olds::text[]))
RETURNING r.id;

-- A redaction is no edit, so this undoes what the triggers have kept of it.
-- name: DeleteRevisionsOfPresentText :exec
DELETE FROM revisions v WHERE v.post_id = ANY(@ids::uuid[]) AND v.written_at = coalesce(
    (SELECT coalesce(p.edited_at, p.created_at) FROM posts p WHERE p.id = v.post_id),
    (SELECT r.updated_at FROM articles r WHERE r.id = v.post_id));

-- name: RedactRatingsAndWatches :exec
WITH watches AS (DELETE FROM tag_watches w WHERE w.community_id = @community_id AND redacted_tags(ARRAY[w.tag], @olds::text[]) = '{}')
UPDATE ratings g SET note = redacted(g.note, @olds::text[], @news::text[]) FROM standings s
WHERE s.answer_id = g.answer_id AND s.community_id = @community_id AND has_any(g.note, @olds::text[]);

-- name: RedactAuthors :many
WITH of_keys AS (
    UPDATE keys k SET name = redacted(k.name, @olds::text[], @news::text[]) FROM actors a
    WHERE a.id = k.actor_id AND a.community_id = @community_id::uuid AND has_any(k.name, @olds::text[]))
UPDATE actors a SET name = redacted(a.name, @olds::text[], @news::text[])
WHERE a.community_id = @community_id::uuid AND has_any(a.name, @olds::text[])
RETURNING a.id;

-- Only names that people gave can change, so that an admin cannot hide who did what.
-- name: RedactAuditEntries :exec
UPDATE audit_entries e SET
    actor_name = CASE e.actor_kind WHEN 'agent' THEN redacted(e.actor_name, @olds::text[], @news::text[]) ELSE e.actor_name END,
    details = coalesce(e.details || (
        SELECT jsonb_object_agg(named, redacted(e.details ->> named, @olds::text[], @news::text[]))
        FROM unnest(@named::text[]) AS named WHERE e.details ? named), e.details)
WHERE e.community_id = @community_id::uuid AND (has_any(e.actor_name, @olds::text[])
    OR EXISTS (SELECT FROM unnest(@named::text[]) AS named WHERE has_any(e.details ->> named, @olds::text[])));

-- name: ListResultsHaving :many
SELECT x.id, x.encoded, x.is_receipt FROM (
    SELECT r.id, r.result AS encoded, true AS is_receipt FROM receipts r WHERE r.community_id = @community_id
    UNION ALL
    SELECT s.approval_id, s.settlement, false FROM settlements s WHERE s.community_id = @community_id) AS x
WHERE EXISTS (SELECT FROM unnest(@olds::text[]) AS needle WHERE position(convert_to(needle, 'UTF8') IN x.encoded) > 0);
