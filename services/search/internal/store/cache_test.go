package store

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/segment"
)

func TestBlocksAreEvictedBeforeIndexes(t *testing.T) {
	t.Parallel()
	c := newCache(100_000)
	c.putIndex(1, segment.NewIndex([]*segment.Segment{{}}))
	for ordinal := range int32(1000) {
		c.putBlock(segment.BlockID{Ordinal: ordinal}, make(segment.Block, 4000))
	}
	assert.Len(t, c.getIndex(1), 1)
	assert.Equal(t, []segment.Block{nil, make(segment.Block, 4000)}, c.getBlocks([]segment.BlockID{{Ordinal: 970}, {Ordinal: 980}}))
}
