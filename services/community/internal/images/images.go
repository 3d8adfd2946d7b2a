// Package images checks an image by its content, and strips its metadata.
//
// It copies the parts of a file that are needed to show it, and never decodes the pixels. So nothing is lost, and time and memory
// depend only on the file's size.
package images

import (
	"bytes"
	"encoding/binary"
	"image"
	_ "image/gif" // These four register their formats.
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/webp"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// The limits on an image.
const (
	MaxBytes  = 10 << 20
	maxPixels = 50_000_000
)

// Image is a file that has been checked and stripped.
type Image struct {
	ContentType string
	Data        []byte
}

var strippers = map[string]func(*cursor) []byte{"png": stripPNG, "jpeg": stripJPEG, "gif": stripGIF, "webp": stripWebP}

// Clean refuses a file that is not a whole image within the limits.
func Clean(file []byte) (Image, error) {
	refuse := func(format string, args ...any) (Image, error) {
		return Image{}, apierr.New(apierr.InvalidRequest, format, args...)
	}
	if len(file) > MaxBytes {
		return refuse("This file has %.1f MiB, and an image may have up to %d MiB.", float64(len(file))/(1<<20), MaxBytes>>20)
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(file))
	strip := strippers[format]
	switch {
	case strip == nil:
		return refuse("This file is not a PNG, JPEG, GIF or WebP image.")
	case int64(size.Width)*int64(size.Height) > maxPixels:
		return refuse("This image has %d by %d pixels, and the limit is 50 million.", size.Width, size.Height)
	}
	in := &cursor{rest: file}
	stripped := strip(in)
	if err != nil || in.failed {
		return refuse("This image is damaged or incomplete.")
	}
	return Image{"image/" + format, stripped}, nil
}

// cursor reads a file from its start.
type cursor struct {
	rest []byte
	// failed is set by reading past the end, or on finding what the format does not allow.
	failed bool
}

// take returns the next n bytes. Past the end it returns up to 32 zeros, so that callers can check for failure once.
func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) || c.failed {
		c.failed = true
		return make([]byte, 32)
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// orientation returns the least Exif data that turns a photo the same way as exif does, or nil if that does not turn it.
func orientation(exif []byte) []byte {
	const orientationTag, entryBytes = 0x0112, 12
	in := &cursor{rest: exif}
	header := in.take(8)
	var order binary.ByteOrder = binary.BigEndian
	if header[0] == 'I' {
		order = binary.LittleEndian
	}
	in.take(int(order.Uint32(header[4:])) - 8)
	for range order.Uint16(in.take(2)) {
		entry := in.take(entryBytes)
		if turn := order.Uint16(entry[8:]); order.Uint16(entry) == orientationTag && turn > 1 && turn <= 8 {
			return []byte{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, byte(turn), 0, 0, 0, 0, 0, 0}
		}
		if in.failed {
			break
		}
	}
	return nil
}
