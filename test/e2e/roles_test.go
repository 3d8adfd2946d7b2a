package e2e_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/test/harness"
)

func TestEachServiceRunsAsARoleThatHasOnlyItsOwnSchema(t *testing.T) {
	t.Parallel()
	f := &fixture{Cluster: harness.PlanCluster(t, 1), t: t}
	f.connect()
	plain := f.PlainEnv()
	roleOf := func(name component.Name) string { return f.db.Config().ConnConfig.Database + "_" + string(name) }
	envOf := func(name component.Name) []string {
		address, err := url.Parse(f.DatabaseURL)
		require.NoError(t, err)
		address.User = url.UserPassword(roleOf(name), "test")
		return append(slices.Clone(plain), "HAMLET_DATABASE_URL="+address.String())
	}
	for _, name := range slices.DeleteFunc(slices.Clone(component.All), func(name component.Name) bool { return !name.ServesGRPC() }) {
		f.exec(fmt.Sprintf("CREATE ROLE %[1]s LOGIN PASSWORD 'test'; CREATE SCHEMA %[2]s AUTHORIZATION %[1]s", roleOf(name), name))
		output, err := harness.Run(t, envOf(name), "migrate", string(name))
		require.NoError(t, err, output)
	}
	output, err := harness.Run(t, envOf(component.Search), "migrate")
	require.Error(t, err)
	assert.Contains(t, output, "lacks CREATE on the schema approvals: with a role for each service, run `hamlet migrate SERVICE`")

	f.Bootstrap(envOf(component.Community))
	f.Start(envOf)
	f.Operator.OK("POST /communities", object{"slug": "acme", "visibility": "public"})
	f.renew()
	f.approve(f.holdReply("Each in its own schema."), "applied")
}
