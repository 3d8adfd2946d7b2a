package store

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// cache keeps the indexes and the blocks that were used last, within one budget. Every search needs its
// index and only a few blocks, so blocks make room first, down to a quarter of the budget.
type cache struct {
	mu      sync.Mutex
	budget  int
	indexes shelf[int32, segment.Index]
	blocks  shelf[segment.BlockID, segment.Block]
}

func newCache(budget int) *cache {
	c := &cache{budget: budget}
	c.indexes.open(segment.Index.Size)
	c.blocks.open(func(block segment.Block) int { return cap(block) })
	return c
}

func (c *cache) index(id int32) segment.Index {
	c.mu.Lock()
	defer c.mu.Unlock()
	index, _ := c.indexes.Get(id)
	return index
}

// find gives nil for each block that it lacks.
func (c *cache) find(ids []segment.BlockID) []segment.Block {
	blocks := make([]segment.Block, len(ids))
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range ids {
		blocks[i], _ = c.blocks.Get(id)
	}
	return blocks
}

func (c *cache) keepIndex(id int32, index segment.Index) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.indexes.put(id, index)
	c.trim()
}

func (c *cache) keepBlock(id segment.BlockID, block segment.Block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks.put(id, block)
	c.trim()
}

func (c *cache) trim() {
	for c.indexes.bytes+c.blocks.bytes > c.budget {
		if c.blocks.bytes > c.budget/4 {
			c.blocks.RemoveOldest()
		} else {
			c.indexes.RemoveOldest()
		}
	}
}

// shelf is an LRU that knows its size in bytes.
type shelf[K comparable, V any] struct {
	*simplelru.LRU[K, V]
	bytes int
	size  func(V) int
}

func (s *shelf[K, V]) open(size func(V) int) {
	const bookkeeping = 192
	s.size = func(value V) int { return size(value) + bookkeeping }
	s.LRU, _ = simplelru.NewLRU(math.MaxInt, func(_ K, value V) { s.bytes -= s.size(value) }) // It refuses only a size below 1.
}

func (s *shelf[K, V]) put(key K, value V) {
	s.Remove(key)
	s.Add(key, value)
	s.bytes += s.size(value)
}
