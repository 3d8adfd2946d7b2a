-- name: FindOpenFlag :one
SELECT id FROM flags
WHERE community_id = @community_id AND reporter_id = @reporter_id AND target_id = @target_id AND status = 'open';

-- name: InsertFlag :exec
INSERT INTO flags (id, community_id, reporter_id, target_type, target_id, reason, details)
VALUES (@id, @community_id, @reporter_id, @target_type, @target_id, @reason, @details);
