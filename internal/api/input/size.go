package input

import (
	"google.golang.org/protobuf/proto"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// MaxBytes is the limit on a request's size, as JSON or in binary.
const MaxBytes = 1 << 20

// MaxBytesOf is [MaxBytes], except for the requests that may have an image of 10 MiB, in base64.
func MaxBytesOf(request proto.Message) int64 {
	switch request.(type) {
	case *communityv1.ImportRequest, *communityv1.CreateAttachmentRequest:
		return 14 << 20
	default:
		return MaxBytes
	}
}
