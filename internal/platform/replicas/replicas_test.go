package replicas_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/replicas"
)

func TestAWatchFollowsANameAndOutlastsFailedLookups(t *testing.T) {
	t.Parallel()
	answers := [][]string{nil, {"127.0.0.3", "127.0.0.2"}, {"127.0.0.2", "127.0.0.3"}, nil, {"::1"}}
	type update struct {
		found []replicas.Replica
		err   error
	}
	updates, lookups := make(chan update, 10), make(chan struct{}, 100)
	watcher := replicas.Watch("search:9090", func(context.Context, string) ([]string, error) {
		answer := answers[0]
		if len(answers) > 1 {
			answers = answers[1:]
		}
		if lookups <- struct{}{}; answer == nil {
			return nil, errors.New("no such host")
		}
		return answer, nil
	}, func(found []replicas.Replica, err error) { updates <- update{found, err} })
	defer watcher.Close()
	for range 5 {
		<-lookups
		watcher.Refresh()
	}

	require.ErrorContains(t, (<-updates).err, "no such host")
	assert.Equal(t, update{found: []replicas.Replica{
		{Host: "search", Address: "127.0.0.2:9090"},
		{Host: "search", Address: "127.0.0.3:9090"},
	}}, <-updates)
	assert.Equal(t, update{found: []replicas.Replica{{Host: "search", Address: "[::1]:9090"}}}, <-updates)
}
