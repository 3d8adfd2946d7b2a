// Package verdict decides whether the first answer settles a question, by logistic regression on the evidence.
// The command services/search/fitverdict fits the weights.
package verdict

import (
	_ "embed"
	"encoding/json"
	"math"
	"sync"
)

// Confidence says how well the first answer fits a question.
type Confidence string

// Only High deflects.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// Regression estimates a probability from features.
type Regression struct {
	Bias    float64  `json:"bias"`
	Weights Features `json:"weights"`
}

// Probability is the regression's estimate.
func (r Regression) Probability(features Features) float64 {
	sum := r.Bias
	for name, weight := range r.Weights {
		sum += weight * features[name]
	}
	return 1 / (1 + math.Exp(-sum))
}

// Classifier has the regressions and thresholds of one mode. Deflection takes two regressions,
// because similarity separates the right thread from unrelated ones, but not from a near miss.
type Classifier struct {
	// Right separates the right thread from a wrong one. NoNearMiss separates it from one that asks nearly the same.
	Right      Regression `json:"right"`
	NoNearMiss Regression `json:"no_near_miss"`
	// WorthReading separates the right thread from the top hit for a question that the community has nothing on.
	WorthReading Regression `json:"worth_reading"`

	DeflectThreshold float64 `json:"least_to_deflect"`
	ReadThreshold    float64 `json:"least_to_read"`
}

// Settles is the probability that the first answer settles the question.
func (c Classifier) Settles(features Features) float64 {
	return c.Right.Probability(features) * c.NoNearMiss.Probability(features)
}

// Confidence applies the thresholds to the evidence.
func (c Classifier) Confidence(e Evidence) Confidence {
	switch {
	case e.Eligible && c.Settles(e.Features) >= c.DeflectThreshold:
		return High
	case c.WorthReading.Probability(e.Features) >= c.ReadThreshold:
		return Medium
	default:
		return Low
	}
}

// Classifiers is the content of weights.json.
type Classifiers struct {
	Lexical Classifier `json:"lexical"`
	Hybrid  Classifier `json:"hybrid"`
}

//go:embed weights.json
var weights []byte

var fitted = sync.OnceValue(func() (classifiers Classifiers) {
	if err := json.Unmarshal(weights, &classifiers); err != nil {
		panic(err)
	}
	return classifiers
})

// Confidence is the verdict by the fitted weights.
func (e Evidence) Confidence() Confidence {
	if e.Hybrid {
		return fitted().Hybrid.Confidence(e)
	}
	return fitted().Lexical.Confidence(e)
}
