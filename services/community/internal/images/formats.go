package images

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// These hold the pixels, their colours and their animation.
var (
	pngChunks = []string{
		"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "iCCP", "cICP", "sBIT", "pHYs", "acTL", "fcTL", "fdAT",
	}
	webpChunks = []string{"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM", "ANMF", "ICCP"}
)

func stripPNG(in *cursor) []byte {
	out := slices.Clone(in.take(8))
	for kind := ""; kind != "IEND" && !in.failed; {
		header := in.take(8)
		kind = string(header[4:])
		body := in.take(int(binary.BigEndian.Uint32(header)) + 4) // It ends in a checksum.
		if slices.Contains(pngChunks, kind) {
			out = append(append(out, header...), body...)
		}
	}
	return out
}

func stripJPEG(in *cursor) []byte {
	const endOfImage, startOfScan, app0, app1, app2, app14 = 0xd9, 0xda, 0xe0, 0xe1, 0xe2, 0xee
	exifPrefix := []byte("Exif\x00\x00")
	out := slices.Clone(in.take(2))
	for !in.failed {
		in.take(untilMarker(in.rest)) // Decoders skip any padding too.
		marker := in.take(2)[1]
		if marker == endOfImage {
			return append(out, 0xff, marker)
		}
		body := in.take(int(binary.BigEndian.Uint16(in.take(2))) - 2)
		isKept := marker < app0 || marker == app14 || marker == app2 && bytes.HasPrefix(body, []byte("ICC_PROFILE"))
		if exif, isExif := bytes.CutPrefix(body, exifPrefix); marker == app1 && isExif && orientation(exif) != nil {
			body, isKept = slices.Concat(exifPrefix, orientation(exif)), true
		}
		if isKept {
			out = append(binary.BigEndian.AppendUint16(append(out, 0xff, marker), uint16(len(body)+2)), body...)
		}
		if marker == startOfScan {
			out = append(out, in.take(untilMarker(in.rest))...)
		}
	}
	return nil
}

// untilMarker counts the bytes before the next marker that is not part of a scan's data.
func untilMarker(data []byte) int {
	for i := 0; i+1 < len(data); i++ {
		if next := data[i+1]; data[i] == 0xff && next != 0 && next != 0xff && (next < 0xd0 || next > 0xd7) {
			return i
		}
	}
	return len(data)
}

func stripGIF(in *cursor) []byte {
	const frame, extension, trailer, frameTiming, application = 0x2c, 0x21, 0x3b, 0xf9, 0xff
	palette := func(flags byte) []byte { return in.take(int(flags>>7) * 3 << (flags&7 + 1)) }
	header := in.take(13)
	out := slices.Concat(header, palette(header[10]))
	for !in.failed {
		start := in.rest
		isKept := true
		switch in.take(1)[0] {
		case trailer:
			return append(out, trailer)
		case frame:
			palette(in.take(9)[8])
			in.take(1)
		case extension:
			label := in.take(1)[0]
			isKept = label == frameTiming || label == application && bytes.HasPrefix(in.rest, []byte("\x0bNETSCAPE2.0\x03")) // It loops.
		default:
			in.failed = true
		}
		for size := in.take(1)[0]; size > 0; size = in.take(1)[0] {
			in.take(int(size))
		}
		if isKept {
			out = append(out, start[:len(start)-len(in.rest)]...)
		}
	}
	return nil
}

func stripWebP(in *cursor) []byte {
	const hasExif, hasXMP = 8, 4
	out := slices.Clone(in.take(12))
	chunks := &cursor{rest: in.take(int(binary.LittleEndian.Uint32(out[4:])) - 4)}
	for len(chunks.rest) > 0 && !chunks.failed {
		header := chunks.take(8)
		size := int(binary.LittleEndian.Uint32(header[4:]))
		body := chunks.take(size + size%2)
		if kind := string(header[:4]); slices.Contains(webpChunks, kind) {
			out = append(append(out, header...), body...)
			if kind == "VP8X" && size > 0 {
				out[len(out)-len(body)] &^= hasExif | hasXMP
			}
		}
	}
	in.failed = in.failed || chunks.failed
	binary.LittleEndian.PutUint32(out[4:], uint32(len(out)-8))
	return out
}
