package rank_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

func TestJudge(t *testing.T) {
	t.Parallel()
	const title = "How do I reset a forgotten password?"
	thread := func(score float64, title string, authoritative bool) rank.Thread {
		content := func() []analysis.Word { return analysis.Words("Follow the emailed link.") }
		return rank.Thread{Score: score, Title: rank.NewQuestion(title), Best: content, Answer: content, Authoritative: authoritative}
	}
	solved := thread(10, title, true)
	// Three threads, in which "easily" has never been seen.
	corpus := rank.Corpus{Documents: 6, Frequency: map[string]int64{"reset": 4, "forgotten": 2, "password": 4, "contract": 1, "csv": 1, "file": 1}}

	for name, c := range map[string]struct {
		question string
		threads  []rank.Thread
		want     rank.Confidence
	}{
		"the same question":            {title, []rank.Thread{solved}, rank.High},
		"reworded":                     {"Easily resetting my forgotten password", []rank.Thread{solved}, rank.High},
		"unsolved":                     {title, []rank.Thread{thread(10, title, false)}, rank.Medium},
		"solved twice":                 {title, []rank.Thread{solved, thread(10, "Resetting forgotten passwords", true)}, rank.High},
		"a close rival":                {title, []rank.Thread{solved, thread(9.5, "Reset a forgotten router", true)}, rank.Medium},
		"a rival behind a twin":        {title, []rank.Thread{solved, solved, thread(9.5, "Reset a forgotten router", true)}, rank.Medium},
		"a distant rival":              {title, []rank.Thread{solved, thread(8, "Reset a forgotten router", true)}, rank.High},
		"broader than the title":       {"password", []rank.Thread{solved}, rank.Medium},
		"about something else":         {"Which password manager suits Android tablets?", []rank.Thread{solved}, rank.Low},
		"no answer":                    {title, nil, rank.Low},
		"the opposite":                 {"Why can't I reset a forgotten password?", []rank.Thread{solved}, rank.Medium},
		"ahead of its opposite":        {"Log out", []rank.Thread{thread(10, "Log out", true), thread(10, "Log in", true)}, rank.High},
		"between two opposites":        {"Turn dark mode", []rank.Thread{thread(10, "Turn on dark mode", true), thread(10, "Turn off dark mode", true)}, rank.Medium},
		"politely framed":              {"Does anyone know the easiest way to reset a forgotten password? Thanks!", []rank.Thread{solved}, rank.High},
		"framed, one word replaced":    {"Is it possible to reset a forgotten router?", []rank.Thread{thread(10, "Reset a forgotten password", true)}, rank.Medium},
		"a slip":                       {"How do I reset a forgotten pasword?", []rank.Thread{solved}, rank.High},
		"a known word is no slip":      {"Delete an old shared contract", []rank.Thread{thread(10, "Delete an old shared contact", true)}, rank.Medium},
		"a name is no slip":            {"Connect Grafana to MSSQL", []rank.Thread{thread(10, "Connect Grafana to MySQL", true)}, rank.Medium},
		"half a title, in three words": {"Export billing reports", []rank.Thread{thread(10, "Export billing reports as monthly CSV files", true)}, rank.High},
		"impossible":                   {"Is it impossible to reset a forgotten password?", []rank.Thread{thread(10, "Is it possible to reset a forgotten password?", true)}, rank.Medium},
		"half a title, in two words":   {"Export reports", []rank.Thread{thread(10, "Export reports as CSV files", true)}, rank.Medium},
		"repeated, a fair lead":        {title, []rank.Thread{solved, thread(8.5, "Reset a forgotten router", true)}, rank.High},
		"reworded, a fair lead":        {"Easily resetting my forgotten password", []rank.Thread{solved, thread(8.5, "Reset a forgotten router", true)}, rank.Medium},
		"half the terms covered":       {"Reset forgotten Kerberos keytab", []rank.Thread{thread(10, "Kerberos keytab", true)}, rank.Medium},
	} {
		assert.Equal(t, c.want, rank.Judge(corpus, rank.NewQuestion(c.question), c.threads), name)
	}
}

func TestOnlyContendersCostFrequencies(t *testing.T) {
	t.Parallel()
	threads := []rank.Thread{
		{Score: 10, Title: rank.NewQuestion("Reset a forgotten password")},
		{Score: 9.5, Title: rank.NewQuestion("Reset a forgotten router")},
		{Score: 3, Title: rank.NewQuestion("Password managers")},
	}
	assert.Equal(t, []string{"forgotten", "router"}, rank.TermsToJudge(rank.NewQuestion("reset my password"), threads))
}
