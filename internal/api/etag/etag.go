// Package etag computes the `version` of an editable resource, for optimistic concurrency control.
// A version is a hash of the editable fields, so it stays correct whichever code path changes them.
package etag

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strconv"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// None is the version of a resource that does not exist.
const None = "none"

// ErrStale rejects an update that was based on an old version.
var ErrStale = apierr.New(apierr.Conflict, "This has changed since the `version` that you sent. Read it again, then decide.").
	WithPageMessage("Nothing was saved, because this was changed after you opened the page. Check what has changed, and send it again.")

// Of returns the version of a resource with these fields.
func Of(fields ...string) string {
	hash := sha256.New()
	for _, field := range fields {
		_, _ = io.WriteString(hash, field)
		hash.Write([]byte{0}) // No field can hold a NUL.
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Time formats an optional time as a field for [Of].
func Time(moment *time.Time) string {
	if moment == nil {
		return ""
	}
	return strconv.FormatInt(moment.UnixMicro(), 10)
}

// Check returns [ErrStale] if a version was sent and is not the current one.
func Check(sent, current string) error {
	if sent != "" && sent != current {
		return ErrStale
	}
	return nil
}
