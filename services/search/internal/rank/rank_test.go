package rank_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

func vector(title, body string) rank.Vector {
	return rank.NewVector(analysis.Words(title), analysis.Words(body))
}

func TestScore(t *testing.T) {
	t.Parallel()
	corpus := rank.Corpus{Documents: 100, TitleLength: 200, BodyLength: 400, Frequency: map[string]int64{"disk": 40, "quota": 2}}
	scorer := rank.NewScorer(corpus, rank.Bag{"disk": 1, "quota": 1, "unseen": 1})
	score := func(title, body string) float64 { return scorer.Score(vector(title, body)) }

	// At mean lengths, once in the body scores the term's IDF, ln(1 + 98.5/2.5), and once in the title 1 + 3 × 2.2/4.2 times that.
	assert.InDelta(t, 3.6988, score("x y", "quota x y z"), 1e-4)
	assert.InDelta(t, 9.5112, score("quota y", "w x y z"), 1e-4)
	assert.Zero(t, score("x y", "w x y z"))
	assert.Greater(t, score("x", "quota"), score("x", "quota w x y z"), "a shorter post wins")
	assert.Greater(t, score("x", "quota"), score("x", strings.Repeat("disk ", 256)), "repeating a common term does not beat a rare one")
	assert.Positive(t, score("x", strings.Repeat("disk ", 256)), "a count does not wrap around")
}

func TestJudge(t *testing.T) {
	t.Parallel()
	const title = "How do I reset a forgotten password?"
	thread := func(score float64, title string, authoritative bool) rank.Thread {
		v := vector(title, "Follow the emailed link.")
		return rank.Thread{Score: score, Title: rank.NewQuestion(title), Best: v, Answer: v, Authoritative: authoritative}
	}
	solved := thread(10, title, true)
	// Three threads, in which "easily" has never been seen.
	corpus := rank.Corpus{Documents: 6, Frequency: map[string]int64{"reset": 4, "forgotten": 2, "password": 4}}

	for name, c := range map[string]struct {
		question string
		threads  []rank.Thread
		want     rank.Confidence
	}{
		"the same question":      {title, []rank.Thread{solved}, rank.High},
		"reworded":               {"Easily resetting my forgotten password", []rank.Thread{solved}, rank.High},
		"unsolved":               {title, []rank.Thread{thread(10, title, false)}, rank.Medium},
		"solved twice":           {title, []rank.Thread{solved, thread(10, "Resetting forgotten passwords", true)}, rank.High},
		"a close rival":          {title, []rank.Thread{solved, thread(9.5, "Reset a forgotten router", true)}, rank.Medium},
		"a rival behind a twin":  {title, []rank.Thread{solved, solved, thread(9.5, "Reset a forgotten router", true)}, rank.Medium},
		"a distant rival":        {title, []rank.Thread{solved, thread(8, "Reset a forgotten router", true)}, rank.High},
		"broader than the title": {"password", []rank.Thread{solved}, rank.Medium},
		"about something else":   {"Which password manager suits Android tablets?", []rank.Thread{solved}, rank.Low},
		"no answer":              {title, nil, rank.Low},
		"the opposite":           {"Why can't I reset a forgotten password?", []rank.Thread{solved}, rank.Medium},
		"ahead of its opposite":  {"Log out", []rank.Thread{thread(10, "Log out", true), thread(10, "Log in", true)}, rank.High},
		"between two opposites":  {"Turn dark mode", []rank.Thread{thread(10, "Turn on dark mode", true), thread(10, "Turn off dark mode", true)}, rank.Medium},
		"half the terms covered": {"Reset forgotten Kerberos keytab", []rank.Thread{thread(10, "Kerberos keytab", true)}, rank.Medium},
	} {
		assert.Equal(t, c.want, rank.Judge(corpus, rank.NewQuestion(c.question), c.threads), name)
	}
}
