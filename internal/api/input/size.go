package input

import (
	"google.golang.org/protobuf/proto"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// MaxBytes is the limit on a request's size, as JSON or in binary.
const MaxBytes = 1 << 20

// MaxBytesOf is [MaxBytes] for every request except an import batch, which may be larger.
func MaxBytesOf(request proto.Message) int64 {
	if _, isBatch := request.(*communityv1.ImportRequest); isBatch {
		return 4 * MaxBytes
	}
	return MaxBytes
}
