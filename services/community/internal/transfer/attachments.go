package transfer

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/images"
)

func (b *batch) createAttachment(ctx context.Context, attachment *communityv1.AttachmentRecord) (string, error) {
	postID, err := b.findPostOrArticle(attachment.GetPostId(), attachment.GetArticleId())
	if err != nil {
		return "", err
	}
	isStored, err := b.tx.HasAttachment(ctx, b.communityID, attachment.GetUuid())
	if err == nil && !isStored {
		err = b.storeImage(ctx, attachment)
	}
	if err != nil {
		return "", err
	}
	b.attachmentUses = append(b.attachmentUses, db.ImportAttachmentUseParams{
		CommunityID: b.communityID, AttachmentID: attachment.GetUuid(), PostID: postID,
	})
	return attachment.GetUuid(), nil
}

// storeImage fails the whole batch if the quota is reached, so that the import stops and can be run again.
func (b *batch) storeImage(ctx context.Context, attachment *communityv1.AttachmentRecord) error {
	if len(attachment.GetData()) == 0 {
		return refusal("its image is missing or was skipped")
	}
	image, err := images.Clean(attachment.GetData())
	if err != nil {
		return refusal(apierr.From(err).Message)
	}
	_, err = b.tx.PutAttachment(ctx, db.PutAttachmentParams{
		CommunityID: b.communityID, ID: attachment.GetUuid(), ContentType: image.ContentType, Data: image.Data,
	})
	if err != nil {
		return err
	}
	return b.imageQuota.Check(ctx, b.tx.Queries, b.communityID, nil)
}

// attachments writes each image once, with its first use.
func (s *snapshot) attachments(ctx context.Context) error {
	a := &communityv1.AttachmentRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Attachment{Attachment: a}}
	return s.each(ctx, `
		SELECT u.post_id || '/' || u.attachment_id, coalesce(p.id::text, ''), coalesce(r.id::text, ''), u.attachment_id,
		       (SELECT data FROM attachments WHERE community_id = $1 AND id = u.attachment_id AND u.is_first)
		FROM (SELECT *, row_number() OVER (PARTITION BY attachment_id ORDER BY post_id) = 1 AS is_first
		      FROM attachment_uses WHERE community_id = $1) AS u
		LEFT JOIN posts p ON p.id = u.post_id LEFT JOIN articles r ON r.id = u.post_id
		ORDER BY u.attachment_id, u.post_id`,
		[]any{&record.Id, &a.PostId, &a.ArticleId, &a.Uuid, &a.Data},
		func() error { return s.emit(record) })
}
