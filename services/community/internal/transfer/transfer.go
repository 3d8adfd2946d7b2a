// Package transfer implements TransferService: bulk import and export.
//
// An import loads what its batch refers to, builds the new posts and articles in memory, and stores them in a fixed
// number of round trips. A record that was imported before may update its target, the row that it was imported as.
// An export streams one database snapshot in the same record format.
package transfer

import (
	"golang.org/x/sync/semaphore"

	"github.com/hamlet/hamlet/services/community/internal/images"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements TransferService.
type Service struct {
	writer     *write.Writer
	exports    *semaphore.Weighted
	imageQuota images.Quota
}

// New returns the service of one replica.
func New(writer *write.Writer, imageQuota images.Quota) *Service {
	return &Service{writer: writer, exports: semaphore.NewWeighted(maxExports), imageQuota: imageQuota}
}
