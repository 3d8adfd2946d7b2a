package search_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// solved returns the solution's id.
func (f forum) solved(title, question, solution string) string {
	id := f.Reply(f.Owner, f.Topic(f.Owner, title, question), solution)
	f.Solve(id)
	return id
}

func TestNearMissesDoNotDeflect(t *testing.T) {
	f := newForum(t)
	f.checkNearMisses(f.AwaitIndex)
}

func TestModelLetsNoNearMissDeflect(t *testing.T) {
	f := newForumWith(t, "", "")
	f.checkNearMisses(f.awaitEmbeddings)
}

func (f forum) checkNearMisses(await func()) {
	cases := []struct{ title, same, other string }{
		{"How do I delete a remote Git branch?", "Deleting a remote Git branch", "How do I rename a remote Git branch?"},
		{
			"How do I restart the staging Postgres cluster?",
			"Restarting the staging Postgres cluster",
			"How do I wipe the staging Postgres cluster?",
		},
		{"How do I reset my password?", "How can I reset my password?", "How do I reset my admin password?"},
		{
			"Installing the desktop client on Linux",
			"How do I install the desktop client on Linux?",
			"How do I install the desktop client on Windows laptops?",
		},
		{
			"How to enable WebSockets on the broker running on Windows?", "Enabling WebSockets on the broker running on Windows",
			"How to enable WebSockets on the broker running in Docker on Windows 11?",
		},
		{"How do I log in?", "Where can I log in?", "How do I log out?"},
		{"How do I turn on dark mode?", "Turning dark mode on", "How do I turn off dark mode?"},
		{"Why does the build work on ARM?", "Why do builds work on ARM?", "Why does the build not work on ARM?"},
		{
			"How do I enable two-factor authentication for my account?", "Enabling two factor authentication on an account",
			"How do I disable two-factor authentication for my account?",
		},
		{"How do I upgrade Redis from 6 to 7?", "Upgrading to Redis 7 from 6", "How do I upgrade Redis from 7 to 8?"},
		{"How do I convert JSON to YAML?", "Converting JSON into YAML", "How do I convert YAML to JSON?"},
		{"Connect Grafana to MySQL", "Is it possible to connect Grafana to MySQL? Thanks!", "Connect Grafana to MSSQL"},
	}
	solutions := make([]string, len(cases))
	for i, c := range cases {
		solutions[i] = f.solved(c.title, "As the title says.", "See the manual.")
	}
	await()
	for i, c := range cases {
		for question, want := range map[string]string{c.same: "high", c.other: "medium"} {
			found := f.suggest(question)
			assert.Equal(f.t, want, found.GetConfidence(), question)
			assert.Equal(f.t, solutions[i], found.GetAnswers()[0].GetSourceId(), question)
		}
	}
	assert.Equal(f.t, []string{"Docker", "11"}, f.suggest(cases[4].other).GetAnswers()[0].GetMissingTerms())
}

func TestOfTwoSolutionsThatDifferTheNewerComesFirstAndNeitherDeflects(t *testing.T) {
	f := newForum(t)
	const title = "How do I get access to the production database?"
	old := f.solved(title, "I need access to the production database.", "Use the shared login for production database access.")
	f.changePost(old, "created_at = '2019-03-01'")
	current := f.solved(title, "For a report.", "Request a role in the portal.")
	f.requireVerdict(title, "medium", current)
	assert.Equal(t, []string{current, old}, sourceIDs(f.suggest(title).GetAnswers()))
}

func TestAPastedErrorIsWorthReading(t *testing.T) {
	f := newForum(t)
	solution := f.solved("pnpm install fails with ERR_PNPM_FETCH_401 against Artifactory",
		"It worked last week.", "Renew the token in `.npmrc`.")
	f.AwaitIndex()
	found := f.suggest("ERR_PNPM_FETCH_401 GET https://packages.example.com/api/npm/npm-remote/react/-/react-18.2.0.tgz: " +
		"Unauthorized - 401. This started on my laptop this morning when I ran pnpm install. " +
		"Nothing has changed in the lockfile, and my colleague sees the same.")
	assert.NotEqual(t, "low", found.GetConfidence())
	assert.Equal(t, []string{solution}, sourceIDs(found.GetAnswers()))
}

func TestTheFirstAnswerComesWithItsText(t *testing.T) {
	f := newForum(t)
	long := strings.Repeat("é", 4000)
	f.solved("Renewing a certificate", "It expires soon.", long+" and more")
	f.Topic(f.TrustedAgent(), "Renewing a wildcard certificate", "Is that different?")
	f.AwaitIndex()

	answers := f.suggest("How do I renew a certificate?").GetAnswers()
	require.Len(t, answers, 2)
	assert.Equal(t, long, answers[0].GetContent())
	assert.True(t, answers[0].GetContentTruncated())
	assert.Equal(t, []bool{true, false}, []bool{answers[0].GetIsSolved(), answers[1].GetIsSolved()})
	assert.Equal(t, []string{"person", "agent"}, []string{answers[0].GetAuthorKind(), answers[1].GetAuthorKind()})
	assert.Nil(t, answers[1].Content)

	unrelated := f.suggest("Terraform state lock stuck in DynamoDB until it expires")
	assert.Equal(t, "low", unrelated.GetConfidence())
	assert.Empty(t, unrelated.GetAnswers())
}

func TestAnArticleIsMatchedBySectionAndLinksToIt(t *testing.T) {
	f := newForum(t)
	filler := strings.Repeat("Members vote on proposals each quarter. ", 300)
	guide := f.Article("Administration", "## Governance\n"+filler+
		"\n## Rotating an agent's key\nMake a new one.\n### Afterwards\nRevoke the old.\n## Backups\n"+filler)
	for range 12 {
		f.Topic(f.Owner, "Servo trouble", "The agent says that the key does not rotate.")
	}
	const question = "How do I rotate an agent key?"
	f.requireVerdict(question, "high", guide)
	first := f.suggest(question).GetAnswers()[0]
	assert.Equal(t, f.h.URL+"/c/forum/kb/administration#rotating-an-agents-key", first.GetUrl())
	assert.Equal(t, "Rotating an agent's key", first.GetSection())
	assert.Equal(t, "Make a new one.\n### Afterwards\nRevoke the old.", first.GetContent())
}
