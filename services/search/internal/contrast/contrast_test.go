package contrast_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/contrast"
)

func assertDiffer(t *testing.T, want bool, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		x, y := contrast.NewWording(pair[0]), contrast.NewWording(pair[1])
		assert.Equal(t, want, contrast.Differ(x, y), "%q against %q", pair[0], pair[1])
		assert.Equal(t, want, contrast.Differ(y, x), "%q against %q", pair[1], pair[0])
	}
}

func TestDifferentQuestionsDiffer(t *testing.T) {
	t.Parallel()
	assertDiffer(t, true, [][2]string{
		{"Why does the build not work on Linux?", "Why does the build work on Linux?"},
		{"Why doesn't the build work on Linux?", "Why does the build work on Linux?"},
		{"WHY DOESN’T THE BUILD WORK", "why does the build work"},
		{"the build doesnt work on Linux", "Why does the build work on Linux?"},
		{"Deploy without Docker", "Deploy with Docker"},
		{"Can't deploy without Docker", "Can't deploy with Docker"},
		{"Run as a non-root user", "Run as the root user"},

		{"How do I log out?", "How do I log in?"},
		{"How do I sign out in the app?", "How do I log in to the app?"},
		{"Turn dark mode off on Android", "Turn on dark mode on Android"},
		{"Disable dark mode", "Turn on dark mode"},
		{"Scale the cluster down", "Scale up the cluster"},
		{"Run a hook before a commit", "Run a hook after a commit"},
		{"Remove a team member", "Add a team member"},

		{"Disable two-factor authentication", "Enable two-factor authentication"},
		{"Uninstalling the client", "Install the client"},
		{"Export contacts", "Import contacts"},
		{"Decrypt a backup", "Encrypting backups"},
		{"Download a file", "Upload a file"},
		{"Asynchronous replication", "Synchronous replication"},
		{"Stateless services", "Stateful services"},

		{"Upgrade Postgres from 15 to 16", "Upgrade Postgres from 14 to 15"},
		{"Install Python 3.1", "How to install Python v3.1.1"},
		{"404 from the proxy", "The proxy answers 502"},

		{"Convert YAML to JSON", "Convert JSON to YAML"},
		{"How to turn a YAML file into a JSON file", "How to turn a JSON file to a YAML file"},
		{"YAML -> JSON", "JSON → YAML"},
		{"Get JSON from YAML", "Get JSON to YAML"},
		{"Move to Postgres from MySQL", "Move from Postgres to MySQL"},
		{"Migrate from 16 to 15", "Migrate from 15 to 16"},
		{"Replace tabs with spaces", "Replace spaces with tabs"},
		{"Why is Go faster than Rust?", "Why is Rust faster than Go?"},

		{"Why should I rotate a key?", "How do I rotate a key?"},
		{"Install the desktop client on Windows", "Installing the desktop client on Linux"},
	})
}

func TestParaphrasesDoNotDiffer(t *testing.T) {
	t.Parallel()
	assertDiffer(t, false, [][2]string{
		{"Why doesn't the build work on Linux?", "The build is not working on Linux"},
		{"I can't log in", "Unable to log in"},
		{"I don't know how to rotate a key", "How do I rotate a key?"},
		{"Should I squash commits or not?", "Should I squash commits?"},
		{"How do I log out in the app?", "Logging out of the app"},
		{"Find out my quota in the app", "Where is my quota in the app?"},
		{"Turn dark mode off on Android", "Disable dark mode in Android"},
		{"Import and export contacts", "Exporting and importing contacts"},
		{"Upgrade to Postgres 15 from 14", "Upgrade Postgres from 14 to 15"},
		{"Install Python 3.12", "Install Python"},
		{"Install Python 3.12", "Install python v3.12"},
		{"Get YAML from JSON", "How to convert JSON into YAML"},
		{"Tabs or spaces?", "Spaces or tabs?"},
		{"Where do I change my avatar?", "How do I update my avatar?"},
		{"Invite somebody to a team", "Invite someone to a team"},
		{"", "???"},
	})
}
