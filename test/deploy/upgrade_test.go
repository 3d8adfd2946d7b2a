//go:build deploy

package deploy_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// checkUpgrade runs the Job, makes the schema newer than the pods know, and then replaces the pods one at a time.
func (r *release) checkUpgrade() {
	ctx, stop := context.WithTimeout(r.t.Context(), 10*time.Minute)
	defer stop()
	var clients errgroup.Group
	var rounds atomic.Int64
	for range 3 {
		l := r.newLoad()
		clients.Go(func() error {
			for ; ctx.Err() == nil; rounds.Add(1) {
				if err := l.round(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	defer func() {
		stop()
		require.NoError(r.t, clients.Wait())
		r.t.Logf("%d rounds of six requests", rounds.Load())
	}()

	require.NoError(r.t, r.migrate())
	db := connect(r.t, r.DatabaseURL)
	tables := map[string]string{"community": "posts", "search": "documents", "approvals": "approvals", "webhook": "deliveries"}
	for schema, table := range tables {
		_, err := db.Exec(ctx, fmt.Sprintf(`ALTER TABLE %s.%s ADD from_the_next_release text;
			INSERT INTO %[1]s.goose_db_version (version_id, is_applied) VALUES (9999, true)`, schema, table))
		require.NoError(r.t, err)
	}
	for _, name := range component.All {
		for _, replica := range r.Replicas[name] {
			require.Zero(r.t, replica.Stop(), name)
			replica.Start()
			// No caller was restarted with it, so each must have found it again by itself.
			stacktest.Eventually(r.t, func(c *assert.CollectT) {
				assert.True(c, served.MatchString(replica.Ops("/metrics").Body), "a replica of %s gets no calls", name)
			})
		}
	}
}

var served = regexp.MustCompile(`(?m)^hamlet_(rpc_calls_total{code="ok"|http_requests_total{).*} [1-9]`)

// load is a client that uses every component.
type load struct {
	gateways                []*harness.Replica
	operator, trusted, held harness.Client
	topic                   string
}

func (r *release) newLoad() *load {
	l := &load{gateways: slices.Clone(r.Replicas[component.Gateway]), operator: r.Operator}
	_, l.trusted = r.Operator.NewAgent("platform", rand.Text(), apischema.GatedScopes()...)
	_, l.held = r.Operator.NewAgent("platform", rand.Text())
	topic := object{"category": "general", "title": rand.Text(), "content": "text"}
	l.topic = r.Operator.OK("POST "+platform+"/topics", topic).Get("topic_id").Str
	return l
}

// balanced does an ingress controller's job: it sends requests round-robin to the gateways that are ready.
func (l *load) balanced(client harness.Client) harness.Client {
	slices.Reverse(l.gateways)
	if i := slices.IndexFunc(l.gateways, (*harness.Replica).Ready); i >= 0 {
		client.URL = "http://" + l.gateways[i].Address
	}
	return client
}

func (l *load) round() error {
	expect := func(status int, client harness.Client, route string, body object) (harness.Response, error) {
		response, err := l.balanced(client).Try(route, body)
		if err == nil && response.Status != status {
			err = fmt.Errorf("%s: %d %s", route, response.Status, response.Body)
		}
		return response, err
	}
	_, suggestErr := l.balanced(l.trusted).CallTool("/c/platform/mcp", "suggest_answer", object{"question": "Why does my pod restart?"})
	_, replyErr := l.balanced(l.trusted).CallTool("/c/platform/mcp", "create_reply", object{"topic_id": l.topic, "content": rand.Text()})
	held, holdErr := expect(http.StatusAccepted, l.held, "POST "+platform+"/topics/"+l.topic+"/replies", object{"content": rand.Text()})
	approvalID := held.Get("error.details.approval_id").Str
	_, approveErr := expect(http.StatusOK, l.operator, "POST "+platform+"/approvals/"+approvalID+"/approve", nil)
	_, webhooksErr := expect(http.StatusOK, l.operator, "GET "+platform+"/webhooks", nil)
	_, topicsErr := expect(http.StatusOK, l.operator, "GET "+platform+"/topics", nil)
	return errors.Join(suggestErr, replyErr, holdErr, approveErr, webhooksErr, topicsErr)
}
