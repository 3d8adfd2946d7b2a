package segment

import (
	"bytes"
	"slices"
)

// blocksPerWrite bounds what a merge holds of its output.
const blocksPerWrite = 128

// Stream is how a merge reaches storage, a few blocks at a time.
type Stream struct {
	// Read returns one or more blocks of a segment, from the given one on.
	Read func(from BlockID) ([]Block, error)
	// Write stores the next blocks of the new segment.
	Write func([]Block) error
}

// Merge makes one segment to stand in for a run, without its dead rows.
func (ix Index) Merge(run Run, stream Stream) (Header, error) {
	header, inputs := ix.mergeHeaders(run)
	for _, in := range inputs {
		if err := in.advance(stream); err != nil {
			return Header{}, err
		}
	}
	var output packer
	var list listWriter
	for {
		inputs = slices.DeleteFunc(inputs, func(in *input) bool { return in.key == nil })
		if len(inputs) == 0 {
			header.FirstKeys = output.firstKeys
			return header, stream.Write(output.blocks)
		}
		key := slices.MinFunc(inputs, func(x, y *input) int { return bytes.Compare(x.key, y.key) }).key
		list = listWriter{List: List{data: list.data[:0]}}
		for _, in := range inputs {
			if bytes.Equal(in.key, key) {
				in.copyTo(&list)
				if err := in.advance(stream); err != nil {
					return Header{}, err
				}
			}
		}
		if output.add(string(key), list.List); len(output.blocks) > blocksPerWrite {
			if err := stream.Write(output.collect()); err != nil {
				return Header{}, err
			}
		}
	}
}

func (ix Index) mergeHeaders(run Run) (h Header, inputs []*input) {
	places, earlier := placeTable{}, ix[:run.From].withRows()
	for _, part := range ix[run.From:run.To] {
		in := &input{next: BlockID{Segment: part.ID}, end: int32(len(part.FirstKeys)), newRows: make([]int32, part.Len())}
		for row := range part.Len() {
			if part.Dead.Test(uint(row)) {
				in.newRows[row] = dropped
				continue
			}
			in.newRows[row] = int32(h.Len())
			h.Numbers = append(h.Numbers, part.Numbers[row])
			h.Created = append(h.Created, part.Created[row])
			h.Threads = append(h.Threads, part.Threads[row])
			h.Kinds = append(h.Kinds, part.Kinds[row])
			h.TitleLengths = append(h.TitleLengths, part.TitleLengths[row])
			h.BodyLengths = append(h.BodyLengths, part.BodyLengths[row])
			places.appendTo(&h, part.Places[part.PlaceOf[row]])
		}
		for _, number := range part.Supersedes {
			if _, _, found := earlier.find(number); found {
				h.Supersedes = append(h.Supersedes, number)
			}
		}
		if part.liveRows() > 0 {
			inputs = append(inputs, in)
		}
	}
	return h, inputs
}

const dropped = -1

// input goes through the lists of one segment.
type input struct {
	// key is nil at the end.
	key  []byte
	list List

	newRows []int32
	blocks  []Block
	next    BlockID
	end     int32
}

func (in *input) advance(stream Stream) (err error) {
	if len(in.blocks) == 0 {
		if in.next.Ordinal == in.end {
			in.key = nil
			return nil
		}
		if in.blocks, err = stream.Read(in.next); err != nil {
			return err
		}
		in.next.Ordinal += int32(len(in.blocks))
	}
	if in.key, in.list = in.blocks[0].take(); len(in.blocks[0]) == 0 {
		in.blocks = in.blocks[1:]
	}
	return nil
}

func (in *input) copyTo(list *listWriter) {
	if in.key[0] == positionsPrefix {
		for cursor := in.list.Cursor(); cursor.next(); {
			if row := in.newRows[cursor.row]; row != dropped {
				list.addPositions(int(row), cursor.positions)
			}
		}
		return
	}
	for row, counts := range in.list.Counts() {
		if row := in.newRows[row]; row != dropped {
			list.addCounts(int(row), counts)
		}
	}
}
