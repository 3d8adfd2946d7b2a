package segment

// blockSize fits two blocks in a Postgres page. A longer posting list gets a block to itself.
const blockSize = 3900

// Block is a run of posting lists in key order. Each is written as its key, its number of entries, and its data.
type Block []byte

// Find returns the list with a key, which is empty if the block has none.
func (b Block) Find(key string) PostingList {
	for len(b) > 0 {
		if found, list := b.take(); string(found) == key {
			return list
		} else if string(found) > key {
			break
		}
	}
	return PostingList{}
}

func (b *Block) take() (key []byte, list PostingList) {
	key = takeBytes(b)
	list.Len = takeUvarint(b)
	list.data = takeBytes(b)
	return key, list
}

// packer takes posting lists in key order, and packs them into blocks.
type packer struct {
	firstKeys []string
	// blocks has those that have not been collected. The last may have room for more.
	blocks []Block
}

func (p *packer) add(key string, list PostingList) {
	if list.Len == 0 {
		return
	}
	const lengths = 6
	size := len(key) + len(list.data) + lengths
	if len(p.blocks) == 0 || len(p.blocks[len(p.blocks)-1])+size > blockSize {
		p.firstKeys = append(p.firstKeys, key)
		p.blocks = append(p.blocks, make(Block, 0, max(size, blockSize)))
	}
	open := &p.blocks[len(p.blocks)-1]
	*open = appendBytes(appendUvarint(appendBytes(*open, key), list.Len), list.data)
}

// collect hands over the blocks that are full.
func (p *packer) collect() []Block {
	last := len(p.blocks) - 1
	full := p.blocks[:last]
	p.blocks = []Block{p.blocks[last]}
	return full
}
