package stackexchange

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Far more than the markup of the longest post that could be imported.
const maxRowBytes = 4 << 20

// damage is a fault in one row, after which reading can go on.
type damage string

func (d damage) Error() string { return string(d) }

// scanner reads XML and can go on after a fault, which an [xml.Decoder] cannot.
// It feeds its decoder byte by byte, so a new one can take over where the last gave up.
type scanner struct {
	*bufio.Reader
	decoder    *xml.Decoder
	line       int
	last       byte
	tokenBytes int
	ended      bool
}

func newScanner(file io.Reader) *scanner {
	s := &scanner{Reader: bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10), line: 1}
	s.restart()
	return s
}

func (s *scanner) restart() {
	s.decoder = xml.NewDecoder(s)
	// UTF-16 has been decoded already. A row in any other encoding is reported as invalid UTF-8.
	s.decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
}

func (s *scanner) ReadByte() (b byte, err error) {
	s.tokenBytes++
	if s.tokenBytes > maxRowBytes {
		return 0, damage(fmt.Sprintf("is longer than %d MiB", maxRowBytes>>20))
	}
	s.last, err = s.Reader.ReadByte()
	for s.last == '&' && s.skipControlCharacter() {
		s.last, err = s.Reader.ReadByte()
	}
	if s.last == '\n' {
		s.line++
	}
	s.ended = err == io.EOF
	return s.last, err
}

var controlReference = regexp.MustCompile(`(?i)^#(?:x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef])|0*(?:[0-8]|1[124-9]|2\d|3[01]));`)

// skipControlCharacter skips the rest of a reference to a character that XML forbids, and that some dumps have.
func (s *scanner) skipControlCharacter() bool {
	ahead, _ := s.Peek(len("#x0000;"))
	if !bytes.HasPrefix(ahead, []byte("#")) || bytes.HasPrefix(ahead, []byte("#xA;")) {
		return false
	}
	skipped, _ := s.Discard(len(controlReference.Find(ahead)))
	return skipped > 0
}

// next returns a token, [io.EOF] wherever the file ends, a [damage], or an error that ends the reading.
func (s *scanner) next() (xml.Token, error) {
	s.tokenBytes = 0
	token, err := s.decoder.RawToken()
	syntax, malformed := errors.AsType[*xml.SyntaxError](err)
	switch {
	case malformed && s.ended:
		return nil, io.EOF
	case malformed:
		return nil, damage(fmt.Sprintf("is not valid XML (%.80s)", syntax.Msg))
	default:
		return token, err
	}
}

// skipTo resumes at the next tag that starts in one of these ways.
func (s *scanner) skipTo(starts ...string) {
	defer s.restart()
	// An unclosed row is detected only at the next row's "<", so the search starts at the last byte read.
	for err := error(nil); err == nil; _, err = s.ReadByte() {
		s.tokenBytes = 0
		if s.last != '<' || s.UnreadByte() != nil {
			continue
		}
		for _, start := range starts {
			if ahead, _ := s.Peek(len(start)); string(ahead) == start {
				return
			}
		}
		_, _ = s.Discard(1)
	}
}
