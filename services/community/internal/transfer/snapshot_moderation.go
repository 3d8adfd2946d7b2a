package transfer

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// bans writes the bans in force, including restored ones whose person has no account yet.
func (s *snapshot) bans(ctx context.Context) error {
	ban := &communityv1.BanRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Ban{Ban: ban}}
	var until *time.Time
	var createdAt time.Time
	return s.each(ctx, `
		SELECT u.id::text, a.name, coalesce(email_hash(u.email), ''), b.reason, b.until, b.created_at
		FROM current_bans b JOIN users u ON u.id = b.user_id JOIN actors a ON a.id = u.id WHERE b.community_id = $1
		UNION ALL
		SELECT email_hash, '', email_hash, reason, until, created_at
		FROM pending_bans WHERE community_id = $1 AND (until IS NULL OR until > now())
		ORDER BY 1`,
		[]any{&record.Id, &ban.Name, &ban.EmailHash, &ban.Reason, &until, &createdAt},
		func() error {
			ban.Until = nullable.Timestamp(until)
			ban.CreatedAt = timestamppb.New(createdAt)
			return s.emit(record)
		})
}

// flags omits a flag's copy of a direct message or of a deleted post, since exports never contain those.
func (s *snapshot) flags(ctx context.Context) error {
	f := &communityv1.FlagRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Flag{Flag: f}}
	var createdAt time.Time
	var resolvedAt *time.Time
	return s.each(ctx, `
		SELECT f.id, f.target_type, coalesce(p.id::text, ''), coalesce(r.id::text, ''), f.author_id,
		       CASE WHEN coalesce(p.id, r.id) IS NULL THEN '' ELSE f.title END,
		       CASE WHEN coalesce(p.id, r.id) IS NULL THEN '' ELSE f.content END,
		       f.reporter_id, f.reason, f.details, coalesce(f.resolved_by::text, ''), f.note, f.created_at, f.resolved_at
		FROM flags f LEFT JOIN posts p ON f.target_type IN ('post', 'topic') AND p.id = f.target_id AND p.deleted_at IS NULL
		LEFT JOIN articles r ON f.target_type = 'article' AND r.id = f.target_id AND r.deleted_at IS NULL
		WHERE f.community_id = $1 ORDER BY f.id`,
		[]any{
			&record.Id, &f.TargetType, &f.PostId, &f.ArticleId, &f.AuthorId, &f.Title, &f.Content,
			&f.ReporterId, &f.Reason, &f.Details, &f.ResolvedById, &f.Note, &createdAt, &resolvedAt,
		},
		func() error {
			f.CreatedAt = timestamppb.New(createdAt)
			f.ResolvedAt = nullable.Timestamp(resolvedAt)
			return s.emit(record)
		})
}
