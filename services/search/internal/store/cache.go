package store

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// cache is an LRU cache of indexes and blocks, with one byte budget. Every search needs its whole index
// but only a few blocks, so blocks are evicted first, down to a quarter of the budget.
type cache struct {
	mu      sync.Mutex
	budget  int
	indexes sizedLRU[int32, segment.Index]
	blocks  sizedLRU[segment.BlockID, segment.Block]
}

func newCache(budget int) *cache {
	c := &cache{budget: budget}
	c.indexes.open(segment.Index.Size)
	c.blocks.open(func(block segment.Block) int { return cap(block) })
	return c
}

func (c *cache) getIndex(id int32) segment.Index {
	c.mu.Lock()
	defer c.mu.Unlock()
	index, _ := c.indexes.Get(id)
	return index
}

// getBlocks returns nil for each block that is not cached.
func (c *cache) getBlocks(ids []segment.BlockID) []segment.Block {
	blocks := make([]segment.Block, len(ids))
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range ids {
		blocks[i], _ = c.blocks.Get(id)
	}
	return blocks
}

func (c *cache) putIndex(id int32, index segment.Index) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.indexes.put(id, index)
	c.evict()
}

func (c *cache) putBlock(id segment.BlockID, block segment.Block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks.put(id, block)
	c.evict()
}

func (c *cache) evict() {
	for c.indexes.bytes+c.blocks.bytes > c.budget {
		if c.blocks.bytes > c.budget/4 {
			c.blocks.RemoveOldest()
		} else {
			c.indexes.RemoveOldest()
		}
	}
}

// sizedLRU is an LRU that knows its size in bytes.
type sizedLRU[K comparable, V any] struct {
	*simplelru.LRU[K, V]
	bytes int
	size  func(V) int
}

func (s *sizedLRU[K, V]) open(size func(V) int) {
	const bookkeeping = 192
	s.size = func(value V) int { return size(value) + bookkeeping }
	s.LRU, _ = simplelru.NewLRU(math.MaxInt, func(_ K, value V) { s.bytes -= s.size(value) }) // It refuses only a size below 1.
}

func (s *sizedLRU[K, V]) put(key K, value V) {
	s.Remove(key)
	s.Add(key, value)
	s.bytes += s.size(value)
}
