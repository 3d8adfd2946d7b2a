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

// Merge writes one segment that replaces a run of segments, without their dead rows.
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
		list = listWriter{PostingList: PostingList{data: list.data[:0]}}
		for _, in := range inputs {
			if bytes.Equal(in.key, key) {
				in.copyTo(&list)
				if err := in.advance(stream); err != nil {
					return Header{}, err
				}
			}
		}
		output.add(string(key), list.PostingList)
		if len(output.blocks) > blocksPerWrite {
			if err := stream.Write(output.collect()); err != nil {
				return Header{}, err
			}
		}
	}
}

func (ix Index) mergeHeaders(run Run) (h Header, inputs []*input) {
	places := placeTable{}
	earlier := ix[:run.From].nonEmpty()
	for _, seg := range ix[run.From:run.To] {
		in := &input{next: BlockID{Segment: seg.ID}, end: int32(len(seg.FirstKeys)), newRows: make([]int32, seg.Len())}
		for row := range seg.Len() {
			if seg.Dead.Test(uint(row)) {
				in.newRows[row] = dropped
				continue
			}
			in.newRows[row] = int32(h.Len())
			h.Numbers = append(h.Numbers, seg.Numbers[row])
			h.Created = append(h.Created, seg.Created[row])
			h.Threads = append(h.Threads, seg.Threads[row])
			h.Kinds = append(h.Kinds, seg.Kinds[row])
			h.TitleLengths = append(h.TitleLengths, seg.TitleLengths[row])
			h.BodyLengths = append(h.BodyLengths, seg.BodyLengths[row])
			places.appendTo(&h, seg.Places[seg.PlaceOf[row]])
		}
		for _, number := range seg.Supersedes {
			if _, _, found := earlier.find(number); found {
				h.Supersedes = append(h.Supersedes, number)
			}
		}
		if seg.liveRows() > 0 {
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
	list PostingList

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
	in.key, in.list = in.blocks[0].take()
	if len(in.blocks[0]) == 0 {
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
