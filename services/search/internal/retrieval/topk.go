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
func (seg viewSegment) hit(row int, score float32, boosted segment.Kind) Hit {
	if seg.Kinds[row]&boosted != 0 {
		score *= rank.Boost
	}
	return Hit{Number: seg.Numbers[row], Score: score, thread: seg.Threads[row], created: seg.Created[row]}
}

// compareHits is a total order, so that pages neither overlap nor leave gaps. It prefers tie-breakers that survive a rebuild.
func compareHits(x, y Hit) int {
	return cmp.Or(
		cmp.Compare(y.Score, x.Score),
		cmp.Compare(x.thread, y.thread),
		cmp.Compare(x.created, y.created),
		cmp.Compare(x.Number, y.Number),
	)
}

// topK keeps the k best hits, in order.
type topK struct {
	hits []Hit
	k    int
	// A hit whose unboosted score is at or below threshold cannot enter the top k.
	threshold float32
}

func (b *topK) offer(hit Hit) {
	at, _ := slices.BinarySearchFunc(b.hits, hit, compareHits)
	if at == b.k {
		return
	}
	b.hits = slices.Insert(b.hits[:min(len(b.hits), b.k-1)], at, hit)
	if len(b.hits) == b.k {
		const rounding = 0.999
		b.threshold = b.hits[b.k-1].Score / rank.Boost * rounding
	}
}

// offerForThread keeps one hit for each thread.
func (b *topK) offerForThread(hit Hit) {
	if at := slices.IndexFunc(b.hits, func(kept Hit) bool { return kept.thread == hit.thread }); at >= 0 {
		if compareHits(b.hits[at], hit) < 0 {
			return
		}
		b.hits = slices.Delete(b.hits, at, at+1)
	}
	b.offer(hit)
}
