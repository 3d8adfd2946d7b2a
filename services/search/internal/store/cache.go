package store

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// cache keeps the indexes and blocks that were used last. They share one budget, so a key or an entry is either.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[key, entry]
	room    int
}

type key struct {
	index int32
	block segment.BlockID
}

type entry struct {
	index segment.Index
	block segment.Block
}

func (e entry) size() int {
	const bookkeeping = 256
	return e.index.Size() + cap(e.block) + bookkeeping
}

func newCache(bytes int) *cache {
	c := &cache{room: bytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e entry) { c.room += e.size() }) // It refuses only a size below 1.
	return c
}

func (c *cache) index(id int32) segment.Index {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Get(key{index: id})
	return e.index
}

// blocks gives nil for each that it lacks.
func (c *cache) blocks(ids []segment.BlockID) []segment.Block {
	blocks := make([]segment.Block, len(ids))
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range ids {
		e, _ := c.entries.Get(key{block: id})
		blocks[i] = e.block
	}
	return blocks
}

func (c *cache) keepIndex(id int32, index segment.Index) { c.keep(key{index: id}, entry{index: index}) }

func (c *cache) keepBlock(id segment.BlockID, block segment.Block) {
	c.keep(key{block: id}, entry{block: block})
}

func (c *cache) keep(k key, e entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(k)
	c.entries.Add(k, e)
	for c.room -= e.size(); c.room < 0; {
		c.entries.RemoveOldest()
	}
}
