//go:build deploy

package deploy_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

var (
	alertsFile    = filepath.Join(harness.Root(), chart, "monitoring", "alerts.yaml")
	dashboardFile = filepath.Join(harness.Root(), chart, "monitoring", "dashboard.json")
)

func alerts(t *testing.T) []gjson.Result {
	t.Helper()
	rules := parseYAML(t, read(t, alertsFile))[0].Get("groups.0.rules").Array()
	require.NotEmpty(t, rules)
	return rules
}

func TestEachAlertPointsToASectionOfTheRunbook(t *testing.T) {
	t.Parallel()
	var anchors []string
	runbook := read(t, filepath.Join(harness.Root(), "docs", "runbook.md"))
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(runbook, -1) {
		anchors = append(anchors, strings.ReplaceAll(strings.ToLower(heading[1]), " ", "-"))
	}
	for _, alert := range alerts(t) {
		_, anchor, _ := strings.Cut(alert.Get("annotations.runbook_url").Str, "/docs/runbook.md#")
		assert.Contains(t, anchors, anchor, alert.Get("alert").Str)
	}
}

// checkMonitoring has a real Prometheus load the alerts, scrape every replica, and answer each query.
func (r *release) checkMonitoring() harness.Client {
	var targets []string
	for _, replicas := range r.Replicas {
		for _, replica := range replicas {
			targets = append(targets, replica.OpsAddress)
		}
	}
	config, err := json.Marshal(object{
		"global": object{"scrape_interval": "2s"}, "rule_files": []string{alertsFile},
		"scrape_configs": []object{{
			"job_name":       "hamlet",
			"static_configs": []object{{"targets": targets, "labels": object{"namespace": "hamlet"}}},
		}},
	})
	require.NoError(r.t, err)
	dir := r.t.TempDir()
	address := harness.FreeAddress(r.t)
	configFile := write(r.t, filepath.Join(dir, "config.yaml"), string(config))
	serve(r.t, "prometheus", "--config.file", configFile, "--storage.tsdb.path", dir, "--web.listen-address", address)
	prometheus := harness.NewClient(r.t, "http://"+address, "")

	var queries []string
	variables := strings.NewReplacer("$namespace", "hamlet", "$__rate_interval", "1m")
	for _, expression := range gjson.Get(read(r.t, dashboardFile), "panels.#.targets.#.expr|@flatten").Array() {
		queries = append(queries, variables.Replace(expression.Str))
	}
	require.NotEmpty(r.t, queries)
	for _, alert := range alerts(r.t) {
		// An alert has no result while all is well, but each of its metrics must.
		for _, metric := range regexp.MustCompile(`hamlet_\w+`).FindAllString(alert.Get("expr").Str, -1) {
			queries = append(queries, fmt.Sprintf("%s == %[1]s", metric)) // NaN, which a failed reading gives, does not equal itself.
		}
	}
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		for _, query := range queries {
			answer, err := prometheus.Try("GET /query?query="+url.QueryEscape(query), nil)
			require.NoError(c, err)
			require.NotEmpty(c, answer.Get("data.result").Array(), "%s: %s", query, answer.Body)
		}
	})
	for _, alert := range alerts(r.t) {
		answer := prometheus.OK("GET /query?query="+url.QueryEscape(alert.Get("expr").Str), nil)
		if alert.Get("alert").Str != "HamletToolsSlow" { // That one depends on the machine.
			assert.Empty(r.t, answer.Get("data.result").Array(), alert.Get("alert").Str)
		}
	}
	return prometheus
}

// checkAlerts runs while a component is down and requests have failed. By then every label that an alert selects has been emitted.
func (r *release) checkAlerts(prometheus harness.Client) {
	queries := []string{alerts(r.t)[0].Get("expr").Str}
	require.Equal(r.t, "HamletPartDown", alerts(r.t)[0].Get("alert").Str)
	for _, selector := range regexp.MustCompile(`hamlet_\w+{.*?}`).FindAllString(read(r.t, alertsFile), -1) {
		queries = append(queries, "last_over_time("+selector+"[1h])")
	}
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		for _, query := range queries {
			require.NotEmpty(c, prometheus.OK("GET /query?query="+url.QueryEscape(query), nil).Get("data.result").Array(), query)
		}
	})
}
