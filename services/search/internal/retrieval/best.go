package retrieval

import (
	"cmp"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// Hit is a document that was found.
type Hit struct {
	Number int64
	Score  float32

	thread  uint32
	created int64
}

// hit boosts the score if the row is of any of these kinds.
func (p part) hit(row int, score float32, boosted segment.Kind) Hit {
	if p.Kinds[row]&boosted != 0 {
		score *= rank.Boost
	}
	return Hit{Number: p.Numbers[row], Score: score, thread: p.Threads[row], created: p.Created[row]}
}

// compareHits breaks ties so that pages neither overlap nor leave gaps, and if it can by what a rebuild keeps.
func compareHits(x, y Hit) int {
	return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.thread, y.thread), cmp.Compare(x.created, y.created), cmp.Compare(x.Number, y.Number))
}

// best keeps the best few hits, in order.
type best struct {
	hits []Hit
	most int
	// floor is a score, before any boost, at or below which no hit gets in.
	floor float32
}

func (b *best) offer(hit Hit) {
	at, _ := slices.BinarySearchFunc(b.hits, hit, compareHits)
	if at == b.most {
		return
	}
	b.hits = slices.Insert(b.hits[:min(len(b.hits), b.most-1)], at, hit)
	if len(b.hits) == b.most {
		const rounding = 0.999
		b.floor = b.hits[b.most-1].Score / rank.Boost * rounding
	}
}

// offerForThread keeps one hit for each thread.
func (b *best) offerForThread(hit Hit) {
	if at := slices.IndexFunc(b.hits, func(kept Hit) bool { return kept.thread == hit.thread }); at >= 0 {
		if compareHits(b.hits[at], hit) < 0 {
			return
		}
		b.hits = slices.Delete(b.hits, at, at+1)
	}
	b.offer(hit)
}
