//go:build deploy

package deploy_test

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/hamlet/hamlet/test/harness"
)

const chart = "deploy/chart"

func template(args ...string) []string {
	return append([]string{"template", "hamlet", chart, "--namespace", "hamlet"}, args...)
}

// render returns the chart's objects by "Kind/name".
func render(t *testing.T, args ...string) map[string]gjson.Result {
	t.Helper()
	objects := map[string]gjson.Result{}
	for _, o := range parseYAML(t, run(t, "helm", template(args...)...)) {
		objects[o.Get("kind").Str+"/"+o.Get("metadata.name").Str] = o
	}
	return objects
}

func parseYAML(t *testing.T, text string) (documents []gjson.Result) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document object
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents
		}
		require.NoError(t, err)
		encoded, err := json.Marshal(document)
		require.NoError(t, err)
		documents = append(documents, gjson.ParseBytes(encoded))
	}
}

// startKubernetes runs an API server on loopback, with a namespace under Pod Security `restricted`.
// It returns kubectl's arguments for it.
func startKubernetes(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	files := issue(t, dir)
	etcd := "http://" + harness.FreeAddress(t)
	peers := "http://" + harness.FreeAddress(t)
	api := harness.FreeAddress(t)
	serve(t, "etcd", "--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers)
	host, port, _ := strings.Cut(api, ":")
	serve(t, "kube-apiserver", "--etcd-servers", etcd, "--bind-address", host, "--advertise-address", host, "--secure-port", port,
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--tls-cert-file", files.Cert, "--tls-private-key-file", files.Key, "--service-account-issuer", "test",
		"--service-account-key-file", files.Cert, "--service-account-signing-key-file", files.Key,
		"--authorization-mode", "AlwaysAllow",
		"--token-auth-file", write(t, filepath.Join(dir, "tokens"), "token,admin,1,system:masters\n"))

	kubectl := []string{
		"--kubeconfig", write(t, filepath.Join(dir, "config"), ""), "--cache-dir", dir,
		"--server", "https://" + api, "--certificate-authority", files.CA, "--token", "token",
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		output, err := try(t, "", "kubectl", append(kubectl, "get", "--raw", "/readyz")...)
		assert.NoError(c, err, output)
	}, 3*time.Minute, time.Second)
	run(t, "kubectl", append(kubectl, "create", "namespace", "hamlet")...)
	run(t, "kubectl", append(kubectl, "label", "namespace", "hamlet",
		"pod-security.kubernetes.io/enforce=restricted", "pod-security.kubernetes.io/warn=restricted")...)

	const operator = "github.com/prometheus-operator/prometheus-operator@" + prometheusOperatorVersion
	download := run(t, "go", "-C", dir, "mod", "download", "-json", operator)
	definitions := filepath.Join(gjson.Get(download, "Dir").Str, "example", "prometheus-operator-crd")
	for _, kind := range []string{"servicemonitors", "prometheusrules"} {
		run(t, "kubectl", append(kubectl, "create", "--filename", filepath.Join(definitions, "monitoring.coreos.com_"+kind+".yaml"))...)
	}
	run(t, "kubectl", append(kubectl, "wait", "--for", "condition=Established", "crd", "--all")...)
	return kubectl
}

const prometheusOperatorVersion = "v0.85.0"

func TestKubernetesAcceptsTheChartAsRestricted(t *testing.T) {
	t.Parallel()
	apply := append(startKubernetes(t), "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename", "-")
	examples, err := filepath.Glob(filepath.Join(harness.Root(), chart, "ci", "*-values.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	for _, values := range append(examples, filepath.Join(chart, "values.yaml")) {
		run(t, "helm", "lint", "--strict", chart, "--values", values)
		output, err := try(t, run(t, "helm", template("--values", values)...), "kubectl", apply...)
		require.NoError(t, err, "%s: %s", values, output)
		assert.Equal(t, 6, strings.Count(output, "deployment.apps/"), values)
	}

	careless := strings.ReplaceAll(run(t, "helm", template()...), "runAsNonRoot: true", "runAsNonRoot: false")
	output, err := try(t, careless, "kubectl", apply...)
	require.Error(t, err)
	assert.Contains(t, output, `violate PodSecurity "restricted`)
}

func TestWrongValuesAreRefused(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{
		"publicUrl=https://example.com":        "publicUrl",
		"publicURL=example.com":                "publicURL",
		"parts.serch.replicas=3":               "serch",
		"parts.gateway.databaseURL.name=other": "databaseURL",
		"publicURL=https://example.com/qa":     "publicURL",
		"defaults.replicas=-1":                 "replicas",
		"nats.streamReplicas=7":                "streamReplicas",
		"tls.mutual=true":                      "tls.secret",
		"passwordSignIn=false":                 "oidc.issuer",
		"ingress.enabled=true":                 "publicURL",
		"parts.search.databasePoolSize=5":      "databasePoolSize",
		"oidc.allowedDomains={*.example.com}":  "allowedDomains",

		"ingress.enabled=true,publicURL=https://example.com": "trustedProxies={",
	} {
		output, err := try(t, "", "helm", template("--set", setting)...)
		require.Error(t, err, setting)
		assert.Contains(t, output, want)
	}
}

func variable(deployment gjson.Result, name string) string {
	return deployment.Get(`spec.template.spec.containers.0.env.#(name=="` + name + `").value`).Str
}

func TestAnUpgradeFitsInADefaultPostgres(t *testing.T) {
	t.Parallel()
	const (
		maxConnections, reserved = 100, 3
		// A migration has a connection for its lock and one for its statements, and Kubernetes may start its pod twice.
		perMigration = 2 * 2
	)
	objects := render(t)
	peak := perMigration * objects["Job/hamlet-migrate"].Get("spec.template.spec.containers.#").Int()
	for name, pools := range map[string]int64{"community": 2, "search": 1, "approvals": 1, "webhook": 1} {
		deployment := objects["Deployment/hamlet-"+name]
		size, err := strconv.ParseInt(variable(deployment, "HAMLET_DATABASE_POOL_SIZE"), 10, 64)
		require.NoError(t, err, name)
		// maxSurge does not count the pods that are draining, so every old one may still run beside every new one.
		pods := 2 * deployment.Get("spec.replicas").Int()
		require.Positive(t, pods, name)
		peak += pods * pools * size
	}
	assert.LessOrEqual(t, peak, int64(maxConnections-reserved))
}

func TestValuesReachTheirObjects(t *testing.T) {
	t.Parallel()
	objects := render(t, "--values", chart+"/ci/production-values.yaml")
	assert.Contains(t, objects, "HorizontalPodAutoscaler/hamlet-search")
	assert.NotContains(t, objects, "HorizontalPodAutoscaler/hamlet-webhook", "a component's false overrides the defaults' true")
	assert.False(t, objects["Deployment/hamlet-search"].Get("spec.replicas").Exists(), "an upgrade must not undo the autoscaler")
	assert.JSONEq(t, `["database-url", "search-database-url"]`,
		objects["Job/hamlet-migrate"].Get("spec.template.spec.containers.#.env.0.valueFrom.secretKeyRef.key").Raw)
	assert.JSONEq(t, `[["migrate", "approvals", "community", "webhook"], ["migrate", "search"]]`,
		objects["Job/hamlet-migrate"].Get("spec.template.spec.containers.#.args").Raw)
	assert.JSONEq(t, `["service-token"]`,
		objects["Deployment/hamlet-gateway"].Get("spec.template.spec.containers.0.env.#.valueFrom.secretKeyRef.key").Raw)
	assert.Equal(t, "example.com,eu.example.com", variable(objects["Deployment/hamlet-community"], "HAMLET_OIDC_ALLOWED_DOMAINS"))

	admitted := func(name string) string {
		from := objects["NetworkPolicy/hamlet-"+name].Get("spec.ingress.0.from")
		pods := from.Get(`#.podSelector.matchLabels.app\.kubernetes\.io/component`).Raw
		namespaces := from.Get("#.namespaceSelector.matchExpressions.0.values|@flatten").Raw
		return pods + namespaces
	}
	assert.Equal(t, `["approvals","gateway","mcp-bridge"]["support-bot"]`, admitted("search"))
	assert.Equal(t, `["gateway"][]`, admitted("mcp-bridge"))
	assert.Equal(t, `[]["traefik"]`, admitted("gateway"))
}
