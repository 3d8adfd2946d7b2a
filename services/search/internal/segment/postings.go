package segment

import (
	"encoding/binary"
	"iter"

	"github.com/bits-and-blooms/bitset"
)

// positionsPrefix never occurs in a term.
const positionsPrefix = '~'

// PositionsKey is the key of a term's positions. They are stored apart from its counts, whose key is
// the term itself, because only phrase queries need them.
func PositionsKey(term string) string { return string(positionsPrefix) + term }

// TagKey is the key of the documents that have a tag. No term starts as it does.
func TagKey(tag string) string { return "\x01" + tag }

// PostingList has an entry for each document with a term: the gap from the previous row as a varint, and then
// either one byte of [Counts], or the length in bytes of the [Positions] that follow.
type PostingList struct {
	// Len counts the entries.
	Len  int
	data []byte
}

// Counts packs a term's frequency in a document's title and in its body.
// They are capped at 3 and 63, beyond which the score hardly rises.
type Counts uint8

const (
	bodyBits              = 6
	maxInTitle, maxInBody = 1<<(8-bodyBits) - 1, 1<<bodyBits - 1
)

func countsOf(title, body int) Counts {
	return Counts(min(title, maxInTitle)<<bodyBits | min(body, maxInBody))
}

// Title is the count in the title.
func (c Counts) Title() uint8 { return uint8(c >> bodyBits) }

// Body is the count in the body.
func (c Counts) Body() uint8 { return uint8(c & maxInBody) }

// Counts yields the rows of a list of counts.
func (l PostingList) Counts() iter.Seq2[int, Counts] {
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

// Among is [PostingList.Counts] for only the rows in a set, and several times as fast if those are few.
func (l PostingList) Among(set *bitset.BitSet) iter.Seq2[int, Counts] {
	const gaps, gapHighBits, sumLanes = 0x00ff00ff00ff00ff, 0x0080008000800080, 0x0001000100010001
	return func(yield func(int, Counts) bool) {
		data, row := l.data, uint(0)
		next, more := set.NextSet(0)
		for more && len(data) > 0 {
			// Skip four entries at once, if their gaps are one byte each and they end before the set's next row.
			for len(data) > 8 {
				four := binary.LittleEndian.Uint64(data)
				last := row + uint(four&gaps*sumLanes>>48)
				if four&gapHighBits != 0 || last >= next {
					break
				}
				row, data = last, data[8:]
			}
			if row += uint(takeUvarint(&data)); row > next {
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
			position += takeUvarint(&rest)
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
func (l PostingList) Cursor() *Cursor { return &Cursor{rest: l.data} }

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
	c.row += takeUvarint(&c.rest)
	c.positions = takeBytes(&c.rest)
	return true
}

// listWriter takes rows in ascending order.
type listWriter struct {
	PostingList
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
	w.last = row
	w.Len++
	return appendUvarint(w.data, gap)
}

func appendUvarint(data []byte, n int) []byte { return binary.AppendUvarint(data, uint64(n)) }

func appendBytes[B ~[]byte | ~string](data []byte, value B) []byte {
	return append(appendUvarint(data, len(value)), value...)
}

func takeUvarint[B ~[]byte](data *B) int {
	n, size := binary.Uvarint(*data)
	*data = (*data)[size:]
	return int(n)
}

func takeBytes[B ~[]byte](data *B) []byte {
	length := takeUvarint(data)
	value := (*data)[:length]
	*data = (*data)[length:]
	return value
}
