package bench_test

import (
	"slices"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/test/harness"
)

// tokens times the cheapest tool, in which the check of the credential counts most.
func (r run) tokens() {
	c := r.main
	address := "/c/" + c.slug + "/mcp"
	_, member := c.newMember("member")

	verifier := oauth2.GenerateVerifier()
	client := oauth2.Config{
		ClientID: member.RegisterClient("Benchmark", "http://localhost/back"),
		Endpoint: oauth2.Endpoint{AuthURL: member.URL + "/oauth/authorize", TokenURL: member.URL + "/oauth/token"},
	}
	resource := oauth2.SetAuthURLParam("resource", member.URL+address+"/oauth")
	code := member.Consent(client.AuthCodeURL("", oauth2.S256ChallengeOption(verifier), resource)).Query().Get("code")
	token, err := client.Exchange(r.tb.Context(), code, oauth2.VerifierOption(verifier))
	require.NoError(r.tb, err)
	agents := "/communities/" + c.slug + "/agents"
	key := member.OK("POST "+agents+"/"+member.OK("GET "+agents, nil).Get("agents.0.id").Str+"/keys", nil).Get("key").Str

	calling := func(agent harness.Client, path string) side {
		return func(tool string) int {
			content, err := agent.CallTool(path, tool, nil)
			require.NoError(r.tb, err)
			return len(content.Raw)
		}
	}
	took := timeInterleaved(r.tb, slices.Repeat([]string{"list_categories"}, withWarmUp(10**queries)),
		calling(member.As(token.AccessToken), address+"/oauth"), calling(member.As(key), address), calling(c.agent, address))
	against := func(name string, other timings) figure {
		return figure{name: name, unit: "ms", value: took[0].percentile(50), baseline: other.percentile(50), atMost: 1.05}
	}
	r.section("list_categories with an OAuth token, p50", "A key",
		against("against the same agent's key", took[1]), against("against a community agent's key", took[2]))
}
