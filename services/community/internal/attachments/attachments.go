// Package attachments implements AttachmentService.
package attachments

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/genproto/googleapis/api/httpbody"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/images"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// chunkBytes bounds the memory that a slow reader holds.
const chunkBytes = 256 << 10

// Service implements AttachmentService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
	Quota  images.Quota
}

func (s *Service) CreateAttachment(ctx context.Context, req *communityv1.CreateAttachmentRequest) (*communityv1.Attachment, error) {
	image, err := images.Clean(req.GetData())
	if err != nil {
		return nil, err
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Attachment, error) {
		community := tx.Caller.CommunityID()
		uploader := new(tx.Caller.PrincipalID())
		id, err := tx.PutAttachment(ctx, db.PutAttachmentParams{
			CommunityID: community, ID: uuid.NewString(), UploaderID: uploader, ContentType: image.ContentType, Data: image.Data,
		})
		if err != nil {
			return nil, err
		}
		tx.Audit(ctx, "attachment.created", id, nil)
		return &communityv1.Attachment{
			Id:          id,
			Url:         s.Site.Path(links.Attachments(tx.Caller.CommunitySlug()) + id),
			ContentType: image.ContentType,
			Bytes:       int32(len(image.Data)),
		}, s.Quota.Check(ctx, tx.Queries, community, uploader)
	})
}

func (s *Service) GetAttachment(req *communityv1.GetAttachmentRequest, stream communityv1.AttachmentService_GetAttachmentServer) error {
	ctx := stream.Context()
	caller := authz.CallerFrom(ctx)
	image, err := s.DB.GetVisibleAttachment(ctx, db.GetVisibleAttachmentParams{
		CommunityID: caller.CommunityID(),
		ID:          req.GetId(),
		IsModerator: caller.AtLeast(authz.Moderator),
		PrincipalID: nullable.IfSet(caller.PrincipalID()),
		CategoryIDs: caller.CategoryIDs(),
	})
	for start := int32(0); err == nil && start < image.Bytes; start += chunkBytes {
		chunk := &httpbody.HttpBody{ContentType: image.ContentType}
		chunk.Data, err = s.DB.ReadAttachment(ctx, db.ReadAttachmentParams{
			CommunityID: caller.CommunityID(), ID: req.GetId(), Start: start, Length: chunkBytes,
		})
		if err == nil {
			err = rpc.Send(stream, chunk)
		}
	}
	return database.OrMissing(err, "image")
}
