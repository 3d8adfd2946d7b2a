package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// race makes the calls at once, and counts their outcomes: a field of the response, or else the error's code.
func race(t *testing.T, calls int, field string, call func(n int) (harness.Response, error)) map[string]int {
	t.Helper()
	responses := make([]harness.Response, calls)
	var racing errgroup.Group
	for n := range calls {
		racing.Go(func() (err error) {
			responses[n], err = call(n)
			return err
		})
	}
	require.NoError(t, racing.Wait())
	outcomes := map[string]int{}
	for _, response := range responses {
		if response.Status == http.StatusOK {
			outcomes[response.Get(field).Str]++
		} else {
			outcomes[response.Get("error.code").Str]++
		}
	}
	return outcomes
}

func TestWritesThatRaceAcrossReplicasKeepTheirGuarantees(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2, "HAMLET_WRITES_PER_MINUTE=0", "HAMLET_READS_PER_MINUTE=0")
	reply := func(content string) (harness.Response, error) {
		return f.Operator.Try("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": content})
	}

	slugs := race(t, 16, "slug", func(n int) (harness.Response, error) {
		return f.Operator.Try("POST "+acme+"/topics", object{"category": "general", "title": "The same", "content": fmt.Sprint(n)})
	})
	assert.Len(t, slugs, 16, "every slug is unique")

	for round := range 5 {
		ids := race(t, 16, "post_id", func(int) (harness.Response, error) { return reply(fmt.Sprint("repeated ", round)) })
		assert.Len(t, ids, 1, "a repeat has one result")
	}
	assert.Equal(t, 5, f.count("SELECT count(*) FROM community.posts WHERE content LIKE 'repeated%'"))

	for round := range 5 {
		race(t, 16, "post_id", func(n int) (harness.Response, error) { return reply(fmt.Sprint("indexed ", round, " ", n)) })
	}
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.EqualValues(c, 5*16, f.Operator.OK("GET "+acme+"/search?query=indexed", nil).Get("total").Int(), "the index misses nothing")
	})

	owners := []harness.Client{f.Operator, f.person("owner")}
	paths := make([]string, len(owners))
	for i, owner := range owners {
		paths[i] = "PUT " + acme + "/members/" + owner.OK("GET /me", nil).Get("id").Str
	}
	for range 10 {
		roles := race(t, 2, "role", func(n int) (harness.Response, error) { return owners[n].Try(paths[n], object{"role": "admin"}) })
		require.Equal(t, map[string]int{"admin": 1, "conflict": 1}, roles, "the last owner stays")
		for n, owner := range owners {
			owner.Do(paths[1-n], object{"role": "owner"})
		}
	}
}
