package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/hamlet/hamlet/internal/importer"
)

// Longer than the RPC's own deadline.
const downloadTimeout = 65 * time.Minute

// Download copies a community's export to out, and fails if it is incomplete.
func Download(ctx context.Context, server importer.Server, community string, out io.Writer) (records int32, err error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	res, err := server.Open(ctx, http.MethodGet, importer.CommunityPath(community)+"/export", nil)
	if err != nil {
		return 0, err
	}
	defer res.Body.Close()

	received := newLines(io.TeeReader(res.Body, out))
	var last []byte
	for received.next() {
		last = append(last[:0], received.Bytes()...)
	}
	if err := received.failure(); err != nil {
		return 0, fmt.Errorf("the export broke off (request %s): %w", res.Header.Get("X-Request-Id"), err)
	}
	end := parseEnd(last)
	if end == nil {
		return 0, fmt.Errorf("what %s sent is not a whole export: it lacks the last line", res.Request.URL)
	}
	return end.GetRecords(), nil
}

// Save downloads to a file that only its owner may read. Until the export is whole and on disk, the path stays as it was.
func Save(ctx context.Context, server importer.Server, community, path string) (records int32, err error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is a folder, a link or a device: name a plain file, or use standard output", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return 0, fmt.Errorf("write %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()
	if records, err = Download(ctx, server, community, file); err != nil {
		return 0, err
	}
	return records, file.CloseAtomicallyReplace()
}
