// Package etag gives whatever can be edited its `version`, by which an update that was made from an older reading is refused.
// A version is a hash of the fields that can be edited, so it is right however they came to change.
package etag

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strconv"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// None stands for the version of what does not exist.
const None = "none"

// ErrStale refuses an update.
var ErrStale = apierr.New(apierr.Conflict, "This has changed since the `version` that you sent. Read it again, then decide.").
	OnPages("Nothing was saved, because this was changed after you opened the page. Check what has changed, and then send it again.")

// Of returns the version of a thing with these fields.
func Of(fields ...string) string {
	hash := sha256.New()
	for _, field := range fields {
		_, _ = io.WriteString(hash, field)
		hash.Write([]byte{0}) // No field can hold a NUL.
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Time is a time, or nil, as a field.
func Time(moment *time.Time) string {
	if moment == nil {
		return ""
	}
	return strconv.FormatInt(moment.UnixMicro(), 10)
}

// Check refuses a version other than the current one. Sending none is no conflict.
func Check(sent, current string) error {
	if sent != "" && sent != current {
		return ErrStale
	}
	return nil
}
