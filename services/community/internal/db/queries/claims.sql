-- name: PutAuthorAddresses :exec
INSERT INTO author_addresses (author_id, community_id, email_hash)
SELECT a.id, a.community_id, (@email_hashes::text[])[given.place] FROM unnest(@author_ids::uuid[]) WITH ORDINALITY AS given (id, place)
JOIN actors a ON a.id = given.id AND a.kind = 'imported'
ON CONFLICT (author_id) DO UPDATE SET email_hash = excluded.email_hash WHERE author_addresses.user_id IS NULL;

-- name: ClaimAuthorsForMembers :exec
SELECT claim_authors(ARRAY(SELECT user_id FROM members WHERE community_id = @community_id));

-- name: HandOverAgain :exec
UPDATE author_addresses SET handed_over = false WHERE author_id = ANY(@author_ids::uuid[]) AND handed_over;

-- name: ListClaims :many
SELECT x.author_id, x.user_id::uuid AS user_id, c.id AS community_id, c.slug AS community_slug
FROM author_addresses x JOIN communities c ON c.id = x.community_id
WHERE x.user_id IS NOT NULL AND NOT x.handed_over LIMIT 100;

-- name: HandOverPosts :execrows
WITH of_topics AS (UPDATE topics t SET author_id = @user_id WHERE t.community_id = @community_id AND t.author_id = @author_id),
of_posts AS (
    UPDATE posts p SET version = @version,
        author_id = CASE p.author_id WHEN @author_id THEN @user_id ELSE p.author_id END,
        approved_by = CASE p.approved_by WHEN @author_id THEN @user_id ELSE p.approved_by END
    WHERE p.community_id = @community_id AND @author_id IN (p.author_id, p.approved_by)),
of_revisions AS (UPDATE revisions v SET writer_id = @user_id WHERE v.community_id = @community_id AND v.writer_id = @author_id),
of_flags AS (
    UPDATE flags f SET
        author_id = CASE f.author_id WHEN @author_id THEN @user_id ELSE f.author_id END,
        reporter_id = CASE f.reporter_id WHEN @author_id THEN @user_id ELSE f.reporter_id END,
        resolved_by = CASE f.resolved_by WHEN @author_id THEN @user_id ELSE f.resolved_by END
    WHERE f.community_id = @community_id AND @author_id IN (f.author_id, f.reporter_id, f.resolved_by)),
of_articles AS (
    UPDATE articles r SET author_id = @user_id, version = @version WHERE r.community_id = @community_id AND r.author_id = @author_id)
UPDATE author_addresses x SET handed_over = true WHERE x.author_id = @author_id AND NOT x.handed_over;
