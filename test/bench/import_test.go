package bench_test

import (
	"context"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/test/bench/corpus"
	"github.com/hamlet/hamlet/test/harness"
)

// importing fills the main community, while another gets a new topic each second.
func (r run) importing(dump string, sample corpus.Sample, stock baseline) {
	other := r.main.newCommunity("other")
	ctx, stop := context.WithCancel(r.tb.Context())
	defer stop()
	var delays []time.Duration
	var writer errgroup.Group
	writer.Go(func() error {
		for tick := time.Tick(time.Second); ; {
			delay, err := other.timeToSearchable()
			if err != nil {
				return err
			}
			delays = append(delays, delay)
			select {
			case <-ctx.Done():
				return nil
			case <-tick:
			}
		}
	})
	r.main.fill(dump, sample)
	stop()
	require.NoError(r.tb, writer.Wait())

	r.section(fmt.Sprintf("Importing %d posts, with %d new topics in another community meanwhile", sample.Posts, len(delays)), "Postgres",
		figure{name: "import until searchable", unit: "s", value: r.main.importTime.Seconds(), baseline: stock.loading.Seconds(), atMost: 1.3},
		figure{name: "new topic until searchable, p50", unit: "ms", value: harness.Percentile(delays, 50)},
		figure{name: "new topic until searchable, worst", unit: "ms", value: harness.Percentile(delays, 100), atMost: 2000},
	)
}
