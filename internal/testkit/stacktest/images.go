package stacktest

import (
	"bytes"
	"crypto/rand"
	"image"
	"image/png"

	"github.com/stretchr/testify/require"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Image returns a small PNG file that differs from every other.
func Image() []byte {
	picture := image.NewGray(image.Rect(0, 0, 4, 4))
	_, _ = rand.Read(picture.Pix)
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // Writing to memory cannot fail.
	return file.Bytes()
}

// Upload stores a new image.
func (c Community) Upload(uploader Actor) *communityv1.Attachment {
	c.h.tb.Helper()
	image, err := c.h.Attachments.CreateAttachment(uploader.Ctx, &communityv1.CreateAttachmentRequest{Community: c.Slug, Data: Image()})
	require.NoError(c.h.tb, err)
	return image
}
