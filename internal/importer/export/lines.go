package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protojson"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// The longest line of an export is an image of 10 MiB, in base64.
const maxLineBytes = 14 << 20

// lines reads JSON Lines, and skips blank ones.
type lines struct {
	*bufio.Scanner
	number int
}

func newLines(from io.Reader) *lines {
	scanner := bufio.NewScanner(from)
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	return &lines{Scanner: scanner}
}

func (l *lines) next() bool {
	for l.Scan() {
		l.number++
		if len(bytes.TrimSpace(l.Bytes())) > 0 {
			return true
		}
	}
	return false
}

// failure is why next stopped, or nil at the end of the input.
func (l *lines) failure() error {
	if errors.Is(l.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB, which no line of an export is", l.number+1, maxLineBytes>>20)
	}
	return l.Err()
}

// parseEnd returns nil for any line but an export's last.
func parseEnd(line []byte) *communityv1.ExportEnd {
	end := &communityv1.ExportEnd{}
	if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(line, end) != nil || !end.GetEnd() {
		return nil
	}
	return end
}
