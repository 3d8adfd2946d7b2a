package main

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

const (
	// The deflection threshold is the lowest that keeps this precision.
	wantedPrecision = 0.975
	// The reading threshold is set so that this share of right answers gets low confidence.
	rightButLow = 0.06
)

func fitClassifier(examples []example) verdict.Classifier {
	answered := filter(examples, func(x example) bool { return len(x.titles) > 0 })
	classifier := verdict.Classifier{
		Right:            regress(filter(answered, func(x example) bool { return x.Kind != nearMiss })),
		NoNearMiss:       regress(filter(answered, func(x example) bool { return x.right() || x.Kind == nearMiss })),
		WorthReading:     regress(filter(answered, func(x example) bool { return x.right() || x.Kind == absent })),
		DeflectThreshold: 1,
	}
	labelled := filter(answered, func(x example) bool { return x.Kind != repeated })
	var deflected, right float64
	for _, x := range likeliestFirst(classifier.Settles, filter(labelled, func(x example) bool { return x.evidence.Eligible })) {
		deflected++
		if !x.right() {
			continue
		}
		right++
		if right >= wantedPrecision*deflected {
			classifier.DeflectThreshold = round(classifier.Settles(x.evidence.Features))
		}
	}
	rights := likeliestFirst(classifier.WorthReading.Probability, filter(labelled, example.right))
	cutoff := rights[int((1-rightButLow)*float64(len(rights)))]
	classifier.ReadThreshold = round(classifier.WorthReading.Probability(cutoff.evidence.Features))
	return classifier
}

func filter(examples []example, wanted func(example) bool) []example {
	return slices.DeleteFunc(slices.Clone(examples), func(x example) bool { return !wanted(x) })
}

func likeliestFirst(probability func(verdict.Features) float64, examples []example) []example {
	return slices.SortedFunc(slices.Values(examples), func(x, y example) int {
		return cmp.Compare(probability(y.evidence.Features), probability(x.evidence.Features))
	})
}

// regress fits the probability that the first answer is right, by coordinate descent with Newton steps and an L2 penalty.
func regress(examples []example) verdict.Regression {
	const rounds, penalty = 400, 0.1
	sums, labels := make([]float64, len(examples)), make([]float64, len(examples))
	for i, x := range examples {
		labels[i] = float64(count(x.right()))
	}
	// step makes one Newton step for a weight, given its feature's value in each example.
	step := func(weight float64, values []float64) float64 {
		gradient, curvature := penalty*weight, float64(penalty)
		for i, label := range labels {
			p := 1 / (1 + math.Exp(-sums[i]))
			gradient += (p - label) * values[i]
			curvature += p * (1 - p) * values[i] * values[i]
		}
		for i := range sums {
			sums[i] -= gradient / curvature * values[i]
		}
		return weight - gradient/curvature
	}
	names := slices.Sorted(maps.Keys(examples[0].evidence.Features))
	columns := map[string][]float64{}
	for _, x := range examples {
		for _, name := range names {
			columns[name] = append(columns[name], x.evidence.Features[name])
		}
	}
	c := verdict.Regression{Weights: verdict.Features{}}
	ones := slices.Repeat([]float64{1}, len(examples))
	for range rounds {
		c.Bias = step(c.Bias, ones)
		for _, name := range names {
			c.Weights[name] = step(c.Weights[name], columns[name])
		}
	}
	c.Bias = round(c.Bias)
	for name, weight := range c.Weights {
		c.Weights[name] = round(weight)
	}
	return c
}

func round(x float64) float64 { return math.Round(x*1000) / 1000 }
