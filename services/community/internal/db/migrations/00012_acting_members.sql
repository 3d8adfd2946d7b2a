-- +goose Up

-- The members who are neither banned nor deactivated.
CREATE VIEW acting_members AS
SELECT m.community_id, m.user_id, m.role FROM members m JOIN users u ON u.id = m.user_id
WHERE u.deactivated_at IS NULL
  AND NOT EXISTS (SELECT FROM current_bans b WHERE b.community_id = m.community_id AND b.user_id = m.user_id);

CREATE INDEX ON bans (user_id);
