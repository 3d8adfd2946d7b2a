package main

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

const folds = 5

// fold keeps together the questions that lead to one thread.
func (e example) fold() int {
	var title string
	if titles := slices.Concat(e.Relevant, e.titles); len(titles) > 0 {
		title = titles[0]
	}
	return int(crc32.ChecksumIEEE([]byte(title)) % folds)
}

// classifiersByFold fits a classifier for each fold, on all the other folds.
func classifiersByFold(examples []example) (classifiers [folds]verdict.Classifier) {
	for fold := range classifiers {
		classifiers[fold] = fitClassifier(filter(examples, func(x example) bool { return x.fold() != fold }))
	}
	return classifiers
}

// report scores a set. Ranking is measured over all the engine's candidates, including those that it would not show.
func report(set []example, classifierOf func(example) verdict.Classifier) string {
	var answerable, right, absents, deflectedRightly, deflectedWrongly, rightButLow, absentAndLow int
	var ndcg float64
	for _, x := range filter(set, func(x example) bool { return x.Kind != repeated }) {
		confidence := classifierOf(x).Confidence(x.evidence)
		high := confidence == verdict.High
		low := confidence == verdict.Low || len(x.titles) == 0
		ndcg += x.ndcg()
		answerable += count(x.answerable())
		right += count(x.right())
		absents += count(x.Kind == absent)
		deflectedRightly += count(high && x.right())
		deflectedWrongly += count(high && !x.right())
		rightButLow += count(low && x.right())
		absentAndLow += count(low && x.Kind == absent)
	}
	return fmt.Sprintf("nDCG@10 %.3f; deflected %d of %d rightly and %d wrongly; low for %d of %d right and %d of %d absent",
		ndcg/float64(answerable), deflectedRightly, answerable, deflectedWrongly, rightButLow, right, absentAndLow, absents)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (e example) ndcg() float64 {
	var gain, ideal float64
	seen := map[string]bool{}
	for rank := range 10 {
		discount := 1 / math.Log2(float64(rank+2))
		if rank < len(e.titles) && e.relevant(e.titles[rank]) && !seen[e.titles[rank]] {
			gain += discount
			seen[e.titles[rank]] = true
		}
		if rank < len(e.Relevant) {
			ideal += discount
		}
	}
	return gain / max(1, ideal)
}
