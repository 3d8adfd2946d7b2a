package segment

import (
	"encoding/binary"
	"iter"

	"github.com/bits-and-blooms/bitset"
)

// positionsPrefix is in no term.
const positionsPrefix = '~'

// PositionsKey is the key of a term's positions. They lie apart from its counts, whose key is
// the term itself, because only phrases need them.
func PositionsKey(term string) string { return string(positionsPrefix) + term }

// List has an entry for each document with a term: the gap from the row before as a varint, and then
// either one byte of [Counts], or the length in bytes of the [Positions] that follow.
type List struct {
	// Len counts the entries.
	Len  int
	data []byte
}

// Counts packs how often a term is in a document's title and in its body.
// They stop at 3 and 63, by when more would hardly raise a score.
type Counts uint8

const (
	bodyBits                = 6
	mostInTitle, mostInBody = 1<<(8-bodyBits) - 1, 1<<bodyBits - 1
)

func countsOf(title, body int) Counts {
	return Counts(min(title, mostInTitle)<<bodyBits | min(body, mostInBody))
}

// Title is the count in the title.
func (c Counts) Title() uint8 { return uint8(c >> bodyBits) }

// Body is the count in the body.
func (c Counts) Body() uint8 { return uint8(c & mostInBody) }

// Counts yields the rows of a list of counts.
func (l List) Counts() iter.Seq2[int, Counts] {
	return func(yield func(int, Counts) bool) {
		data := l.data
		for at, row := 0, 0; at < len(data); at += 2 {
			// Searches spend most of their time here, in long lists, whose gaps take one byte.
			if data[at] < 0x80 {
				row += int(data[at])
			} else {
				gap, size := binary.Uvarint(data[at:])
				row, at = row+int(gap), at+size-1
			}
			if !yield(row, Counts(data[at+1])) {
				return
			}
		}
	}
}

// Among is [List.Counts] for only the rows in a set, and several times as fast if those are few.
func (l List) Among(set *bitset.BitSet) iter.Seq2[int, Counts] {
	const gaps, gapHighBits, sumLanes = 0x00ff00ff00ff00ff, 0x0080008000800080, 0x0001000100010001
	return func(yield func(int, Counts) bool) {
		data, row := l.data, uint(0)
		next, more := set.NextSet(0)
		for more && len(data) > 0 {
			// Four entries with gaps of one byte are passed over at once, if they end before the set's next row.
			for len(data) > 8 {
				four := binary.LittleEndian.Uint64(data)
				last := row + uint(four&gaps*sumLanes>>48)
				if four&gapHighBits != 0 || last >= next {
					break
				}
				row, data = last, data[8:]
			}
			if row += uint(takeNumber(&data)); row > next {
				next, more = set.NextSet(row)
			}
			if more && row == next && !yield(int(row), Counts(data[0])) {
				return
			}
			data = data[1:]
		}
	}
}

// Positions are the gaps between a term's occurrences in one document, as varints.
type Positions []byte

// All yields the positions in order.
func (p Positions) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest, position := p, 0; len(rest) > 0; {
			position += takeNumber(&rest)
			if !yield(position) {
				return
			}
		}
	}
}

// Cursor moves forward through a list of positions.
type Cursor struct {
	rest      []byte
	row       int
	positions Positions
}

// Cursor starts before the first row.
func (l List) Cursor() *Cursor { return &Cursor{rest: l.data} }

// Seek returns the positions in a row, which must not be before the last that was sought.
func (c *Cursor) Seek(row int) Positions {
	for (c.positions == nil || c.row < row) && c.next() {
	}
	if c.row != row {
		return nil
	}
	return c.positions
}

func (c *Cursor) next() bool {
	if len(c.rest) == 0 {
		return false
	}
	c.row += takeNumber(&c.rest)
	c.positions = takeBytes(&c.rest)
	return true
}

// listWriter takes rows in ascending order.
type listWriter struct {
	List
	last int
}

func (w *listWriter) addCounts(row int, counts Counts) {
	w.data = append(w.begin(row), byte(counts))
}

func (w *listWriter) addPositions(row int, positions Positions) {
	w.data = appendBytes(w.begin(row), positions)
}

func (w *listWriter) begin(row int) []byte {
	gap := row - w.last
	w.last, w.Len = row, w.Len+1
	return appendNumber(w.data, gap)
}

func appendNumber(data []byte, n int) []byte { return binary.AppendUvarint(data, uint64(n)) }

func appendBytes[B ~[]byte | ~string](data []byte, value B) []byte {
	return append(appendNumber(data, len(value)), value...)
}

func takeNumber[B ~[]byte](data *B) int {
	n, size := binary.Uvarint(*data)
	*data = (*data)[size:]
	return int(n)
}

func takeBytes[B ~[]byte](data *B) []byte {
	length := takeNumber(data)
	value := (*data)[:length]
	*data = (*data)[length:]
	return value
}
