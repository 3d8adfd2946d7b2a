package images_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/community/internal/images"
)

const place = "51.5N 0.1W"

// samples has, for each format, a plain file and the same with metadata.
func samples(tb testing.TB) map[string][2][]byte {
	tb.Helper()
	picture := image.NewPaletted(image.Rect(0, 0, 24, 16), palette.WebSafe)
	picture.Set(3, 3, color.White)
	var p, j, g bytes.Buffer
	require.NoError(tb, png.Encode(&p, picture))
	require.NoError(tb, jpeg.Encode(&j, picture, nil))
	require.NoError(tb, gif.EncodeAll(&g, &gif.GIF{Image: []*image.Paletted{picture, picture}, Delay: []int{5, 5}}))
	w, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==") // One pixel.

	text := []byte("\x00\x00\x00\x0atEXt" + place)
	text = binary.BigEndian.AppendUint32(text, crc32.ChecksumIEEE(text[4:]))
	withExif := slices.Concat(w, []byte("EXIF\x0a\x00\x00\x00"+place))
	withExif[4] += 18
	return map[string][2][]byte{
		"png":  {p.Bytes(), slices.Concat(p.Bytes()[:33], text, p.Bytes()[33:])},
		"jpeg": {j.Bytes(), slices.Concat(j.Bytes()[:2], []byte("\xff\xe1\x00\x0c"+place+"\xff\xfe\x00\x0c"+place), j.Bytes()[2:])},
		"gif":  {g.Bytes(), slices.Concat(g.Bytes()[:g.Len()-1], []byte("\x21\xfe\x0a"+place+"\x00\x3b"))},
		"webp": {w, withExif},
	}
}

func TestCleanKeepsOnlyThePicture(t *testing.T) {
	t.Parallel()
	for format, files := range samples(t) {
		plain, marked := files[0], files[1]
		cleaned, err := images.Clean(slices.Concat(marked, []byte(place)))
		require.NoError(t, err, format)
		assert.Equal(t, images.Image{ContentType: "image/" + format, Data: plain}, cleaned)
		for length := range plain {
			_, err := images.Clean(plain[:length])
			require.Error(t, err, "%s, cut to %d bytes", format, length)
		}
	}
}

func TestAPhotoStaysUpright(t *testing.T) {
	t.Parallel()
	plain := samples(t)["jpeg"][0]
	exif := "Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00\x00\x00" + place
	cleaned, err := images.Clean(slices.Concat(plain[:2], []byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, []byte(exif), plain[2:]))
	require.NoError(t, err)
	assert.NotContains(t, string(cleaned.Data), place)
	assert.Contains(t, string(cleaned.Data), "\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06")
}

func TestTooManyPixels(t *testing.T) {
	t.Parallel()
	file := samples(t)["gif"][0]
	copy(file[6:], "\xff\xff\xff\xff")
	_, err := images.Clean(file)
	assert.ErrorContains(t, err, "65535 by 65535 pixels")
}

func FuzzClean(f *testing.F) {
	for _, files := range samples(f) {
		f.Add(files[1])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if cleaned, err := images.Clean(file); err == nil {
			assert.LessOrEqual(t, len(cleaned.Data), len(file)+4)
		}
	})
}
