//go:build chaos

package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/test/harness"
)

// awaitNoProblems waits until the check finds no problems.
func (s site) awaitNoProblems(check func() (problems []string)) {
	s.t.Helper()
	problems := check()
	for start := time.Now(); len(problems) > 0 && time.Since(start) < recoveryTimeout; problems = check() {
		time.Sleep(time.Second)
	}
	require.Empty(s.t, problems[:min(len(problems), 10)], "%d problems in all", len(problems))
}

// differences lists the keys whose values are not as wanted, the missing and the extra ones included.
func differences[V comparable](want, got map[string]V) (problems []string) {
	both := maps.Clone(want)
	maps.Copy(both, got)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if want[key] != got[key] {
			problems = append(problems, fmt.Sprintf("%s: want %v, got %v", key, want[key], got[key]))
		}
	}
	return problems
}

// listAll reads a field of every page of a list.
func listAll(client harness.Client, path, field string) (all []gjson.Result) {
	for cursor, more := "", true; more; more = cursor != "" {
		page := overREST(client, "GET "+path+"?limit=100&cursor="+cursor, nil).content
		all = append(all, page.Get(field).Array()...)
		cursor = page.Get("next_cursor").Str
	}
	return all
}

// checkApprovals wants one for each held write, with the outcome that its moderator chose.
func (s site) checkApprovals(book *ledger) {
	want := map[string]string{}
	for _, e := range book.entries {
		if e.held {
			want[e.id] = map[fate]string{published: "applied", rejected: "rejected"}[e.fate]
		}
	}
	require.NotEmpty(s.t, want)
	s.awaitNoProblems(func() []string {
		got := map[string]string{}
		for _, approval := range listAll(s.Operator, community+"/approvals", "approvals") {
			got[approval.Get("id").Str] = approval.Get("status").Str
		}
		return differences(want, got)
	})
	s.t.Logf("%d approvals have their outcome", len(want))
}

type post struct {
	id, content string
	solves      bool
}

// checkPosts compares the community's export with the ledger. It returns the existing posts, by marker.
func (s site) checkPosts(book *ledger) map[string]post {
	got, solutions := map[string]post{}, map[string]bool{}
	export := s.Operator.OK("GET "+community+"/export", nil).Body
	for line := range strings.Lines(export) {
		solutions[gjson.Get(line, "solution.reply_id").Str] = true
	}
	for line := range strings.Lines(export) {
		if content := gjson.Get(line, "*.post.content").Str; content != "" {
			marker := strings.Fields(content)[0]
			id := gjson.Get(line, "id").Str
			assert.Zero(s.t, got[marker], "it was written twice")
			got[marker] = post{id, content, solutions[id]}
		}
	}

	want := map[string]post{}
	for _, e := range book.entries {
		if found, exists := got[e.marker]; e.fate == unknown && exists {
			e.fate, e.id = published, found.id
		}
		if e.fate == published {
			want[e.marker] = post{e.id, e.content, e.solves}
		}
	}
	problems := differences(want, got)
	require.Empty(s.t, problems[:min(len(problems), 10)], "%d problems in all", len(problems))
	s.t.Logf("%d posts exist, once each", len(got))
	return got
}
