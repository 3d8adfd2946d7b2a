//go:build deploy

package deploy_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/test/harness"
)

// release is the chart's pods as processes, two of each, with TLS everywhere. The test does only what
// Kubernetes would: it fills in Secrets, mounts them, and turns a Service's name into its pods' addresses.
type release struct {
	*harness.Cluster
	objects map[string]gjson.Result
	// secrets has values by "name/key", and folders has the Secrets that are mounted.
	secrets, folders map[string]string
	tls, natsTLS     certs.Files

	t *testing.T
}

func install(t *testing.T, overrides ...string) *release {
	t.Helper()
	r := &release{Cluster: harness.PlanCluster(t, 2), t: t}
	values := slices.Concat(overrides, []string{
		"publicURL=" + r.Operator.URL, "readsPerMinute=0", "writesPerMinute=0", "webhooks.allowCIDRs={127.0.0.1/32}",
	})
	r.objects = render(t, "--values", chart+"/ci/mutual-tls-values.yaml", "--set", strings.Join(values, ","))

	r.folders = map[string]string{"hamlet-tls": t.TempDir(), "nats-client": t.TempDir(), "postgres-ca": t.TempDir()}
	r.tls, r.natsTLS = issue(t, r.folders["hamlet-tls"]), issue(t, r.folders["nats-client"])
	authority, databaseURL := securePostgres(t, r.DatabaseURL)
	write(t, filepath.Join(r.folders["postgres-ca"], "ca.crt"), authority)
	r.secrets = map[string]string{
		"hamlet/database-url": databaseURL, "hamlet/nats-url": startNATS(t, r.natsTLS),
		"hamlet/service-token": rand.Text(), "hamlet/webhook-encryption-key": rand.Text(),
	}

	// Kubernetes may start a Job's pod twice.
	var jobs errgroup.Group
	for range 2 {
		jobs.Go(r.migrate)
	}
	require.NoError(t, jobs.Wait())
	r.Bootstrap(r.envOf(component.Community))
	r.Start(r.envOf)
	return r
}

func (r *release) migrate() error {
	pod := r.objects["Job/hamlet-migrate"].Get("spec.template.spec")
	var args []string
	for _, arg := range pod.Get("containers.0.args").Array() {
		args = append(args, arg.Str)
	}
	if output, err := harness.Run(r.t, r.env(pod), args...); err != nil {
		return errors.New(output)
	}
	return nil
}

func (r *release) envOf(name component.Name) []string {
	pod := r.objects["Deployment/hamlet-"+string(name)].Get("spec.template.spec")
	require.JSONEq(r.t, fmt.Sprintf(`["serve", %q]`, name), pod.Get("containers.0.args").Raw)
	return r.env(pod)
}

func (r *release) env(pod gjson.Result) (env []string) {
	var replacements []string
	for _, mount := range pod.Get("containers.0.volumeMounts").Array() {
		secret := pod.Get(fmt.Sprintf("volumes.#(name==%q).secret.secretName", mount.Get("name").Str)).Str
		replacements = append(replacements, mount.Get("mountPath").Str+"/", r.folders[secret]+"/")
	}
	for _, name := range component.All {
		service := r.objects["Service/hamlet-"+string(name)]
		if service.Get("spec.clusterIP").Str == "None" {
			address := service.Get("metadata.name").Str + ":" + service.Get("spec.ports.0.port").Raw
			replacements = append(replacements, address, r.Addresses(name))
		}
	}
	for _, variable := range pod.Get("containers.0.env").Array() {
		value := strings.NewReplacer(replacements...).Replace(variable.Get("value").Str)
		if secret := variable.Get("valueFrom.secretKeyRef"); secret.Exists() {
			value = r.secrets[secret.Get("name").Str+"/"+secret.Get("key").Str]
		}
		env = append(env, variable.Get("name").Str+"="+value)
	}
	// Spans would otherwise wait five seconds for a batch.
	return append(env, "OTEL_BSP_SCHEDULE_DELAY=100")
}
