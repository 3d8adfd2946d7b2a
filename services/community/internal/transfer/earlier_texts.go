package transfer

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (b *batch) createEarlierText(text *communityv1.EarlierTextRecord) (string, error) {
	id, err := b.findPostOrArticle(text.GetPostId(), text.GetArticleId())
	if err != nil {
		return "", err
	}
	row := db.ImportRevisionParams{
		CommunityID: b.communityID, PostID: id, Title: text.GetTitle(), Content: text.GetContent(), WrittenAt: b.orNow(text.GetWrittenAt()),
	}
	if text.GetWriterId() != "" {
		writerID, err := b.find(key{authorKind, text.GetWriterId()}, "its writer")
		if err != nil {
			return "", err
		}
		row.WriterID = &writerID
	}
	b.earlierTexts = append(b.earlierTexts, row)
	return id, nil
}

func (s *snapshot) earlierTexts(ctx context.Context) error {
	text := &communityv1.EarlierTextRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_EarlierText{EarlierText: text}}
	var writtenAt time.Time
	return s.each(ctx, `
		SELECT v.id, coalesce(p.id::text, ''), coalesce(a.id::text, ''), v.title, v.content, coalesce(v.writer_id::text, ''), v.written_at
		FROM revisions v LEFT JOIN posts p ON p.id = v.post_id LEFT JOIN articles a ON a.id = v.post_id
		WHERE v.community_id = $1 ORDER BY v.written_at, md5(v.title || v.content)`,
		[]any{&record.Id, &text.PostId, &text.ArticleId, &text.Title, &text.Content, &text.WriterId, &writtenAt},
		func() error {
			text.WrittenAt = timestamppb.New(writtenAt)
			return s.emit(record)
		})
}
