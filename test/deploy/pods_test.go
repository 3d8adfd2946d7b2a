//go:build deploy

package deploy_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/test/harness"
)

// pods returns the spec of each component's pod and of the Job's, by their short names.
func pods(t *testing.T, values string) map[string]gjson.Result {
	t.Helper()
	specs := map[string]gjson.Result{}
	for _, o := range render(t, "--values", write(t, filepath.Join(t.TempDir(), "values.yaml"), values)) {
		if spec := o.Get("spec.template.spec"); spec.Exists() {
			specs[strings.TrimPrefix(o.Get("metadata.name").Str, "hamlet-")] = spec
		}
	}
	require.Len(t, specs, len(component.All)+1)
	return specs
}

func TestEveryPodCanHaveAServiceAccount(t *testing.T) {
	t.Parallel()
	for name, pod := range pods(t, `{defaults: {serviceAccountName: shared}, parts: {search: {serviceAccountName: own}}}`) {
		want := "shared"
		if name == "search" {
			want = "own"
		}
		assert.Equal(t, want, pod.Get("serviceAccountName").Str, name)
	}
}

func TestAnEmptyPlacementClearsTheDefault(t *testing.T) {
	t.Parallel()
	specs := pods(t, `
defaults: {nodeSelector: {pool: apps}, tolerations: [{operator: Exists}], affinity: {nodeAffinity: {}}}
parts:
  gateway: {nodeSelector: {}, tolerations: [], affinity: {}}
  search: {nodeSelector: {disk: ssd}}`)
	for name, pod := range specs {
		for _, key := range []string{"nodeSelector", "tolerations", "affinity"} {
			assert.Equal(t, name != "gateway", pod.Get(key).Exists(), "%s of %s", key, name)
		}
	}
	assert.JSONEq(t, `{"pool": "apps", "disk": "ssd"}`, specs["search"].Get("nodeSelector").Raw)
}

func TestNoReplicasStopsAComponentThatHasAutoscaling(t *testing.T) {
	t.Parallel()
	objects := render(t, "--set", "defaults.autoscaling.enabled=true,parts.search.replicas=0")
	assert.Equal(t, "0", objects["Deployment/hamlet-search"].Get("spec.replicas").Raw)
	assert.NotContains(t, objects, "HorizontalPodAutoscaler/hamlet-search")
	assert.Contains(t, objects, "HorizontalPodAutoscaler/hamlet-webhook")
}

func TestByDefaultTheStreamIsLeftAloneAndThereIsOneToken(t *testing.T) {
	t.Parallel()
	manifests := run(t, "helm", template()...)
	assert.NotContains(t, manifests, "HAMLET_NATS_REPLICAS")
	assert.NotContains(t, manifests, "HAMLET_OTHER_SERVICE_TOKEN")
}

func TestEveryComponentGetsTheOtherServiceToken(t *testing.T) {
	t.Parallel()
	specs := pods(t, `otherServiceToken: {name: hamlet, key: next}`)
	for _, name := range component.All {
		secret := specs[string(name)].Get(`containers.0.env.#(name=="HAMLET_OTHER_SERVICE_TOKEN").valueFrom.secretKeyRef`)
		assert.JSONEq(t, `{"name": "hamlet", "key": "next"}`, secret.Raw, name)
	}
}

func TestAPrivateCAIsTrustedAsWellAsThePublicOnes(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	signer, stranger := t.TempDir(), t.TempDir()
	write(t, filepath.Join(signer, "ca.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	issue(t, stranger)

	for name, pod := range pods(t, `privateCA: {name: private, key: ca.crt}`) {
		assert.JSONEq(t, `["ca.crt"]`, pod.Get("volumes.0.secret.items.#.key").Raw, "the Secret may also hold the authority's key")
		// Any command that connects with the system's roots shows what this pod trusts.
		connect := func(public, private string) string {
			mounts := strings.NewReplacer("/etc/ssl/certs", public, pod.Get("containers.0.volumeMounts.0.mountPath").Str, private)
			folders := mounts.Replace(pod.Get(`containers.0.env.#(name=="SSL_CERT_DIR").value`).Str)
			env := []string{"HAMLET_URL=" + server.URL, "HAMLET_KEY=key", "SSL_CERT_DIR=" + folders}
			output, _ := harness.Run(t, env, "export", "--community", "none")
			return output
		}
		assert.Contains(t, connect(stranger, signer), "404", name)
		assert.Contains(t, connect(signer, stranger), "404", name)
		assert.Contains(t, connect(stranger, stranger), "unknown authority", name)
	}
}

func TestTheChartWorksAsASubchart(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(parent, "charts", "hamlet"), os.DirFS(filepath.Join(harness.Root(), chart))))
	write(t, filepath.Join(parent, "Chart.yaml"),
		`{apiVersion: v2, name: tools, version: 1.0.0, dependencies: [{name: hamlet, version: "*", condition: hamlet.enabled}]}`)
	for enabled, want := range map[string]int{"true": len(component.All), "false": 0} {
		manifests := run(t, "helm", "template", "tools", parent, "--set", "global.team=docs,hamlet.enabled="+enabled)
		assert.Equal(t, want, strings.Count(manifests, "\nkind: Deployment\n"))
	}
}
