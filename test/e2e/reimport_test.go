package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

func TestARestoreKeepsSourcesAndModeration(t *testing.T) {
	t.Parallel()
	const restored = "/communities/copy"
	f := newFixture(t, 1)
	admin := f.Operator
	spammer, reporter := f.person("member"), f.person("member")
	spammerID := spammer.OK("GET /me", nil).Get("id").Str
	run := func(args ...string) string {
		output, err := f.hamlet(args...)
		require.NoError(t, err, output)
		return output
	}
	docs := t.TempDir()
	export := filepath.Join(t.TempDir(), "acme.jsonl")
	writePages := func(text string) {
		for _, name := range []string{"followed.md", "edited.md", "deleted.md"} {
			require.NoError(t, os.WriteFile(filepath.Join(docs, name), []byte(text), 0o600))
		}
	}
	importInto := func(community string) string {
		dump := filepath.Join(harness.Root(), "internal", "importer", "stackexchange", "testdata", "qa")
		report := run("import", "markdown", docs, "--community", community)
		return report + run("import", "stackexchange", dump, "--community", community)
	}
	exportAndRestore := func() {
		run("export", "--community", "acme", "--out", export)
		run("import", "hamlet", export, "--community", "copy", "--public")
	}
	writePages("first")
	importInto("acme")
	admin.OK("PATCH "+acme+"/articles/edited", object{"content": "ours"})
	admin.OK("DELETE "+acme+"/articles/deleted", nil)
	admin.OK("DELETE "+acme+"/topics/which-valve-fits", nil)
	admin.OK("DELETE "+acme+"/categories/support", nil)
	flag := func(kind, id string) string {
		return reporter.OK("POST "+acme+"/flags", object{"post_id": id, "target_type": kind, "reason": "a " + kind}).Get("flag_id").Str
	}
	spam := func(content string) string {
		return spammer.OK("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": content}).Get("post_id").Str
	}
	open := flag("post", spam("Buy now"))
	flag("post", admin.OK("GET "+acme+"/articles/edited", nil).Get("id").Str) // An article is flagged as a post is.
	gone := spam("unexported spam")
	flag("post", gone)
	admin.OK("DELETE "+acme+"/posts/"+gone, nil)
	admin.OK("POST "+acme+"/flags/"+flag("user", spammerID)+"/resolve", object{"note": "Banned"})
	admin.OK("PUT "+acme+"/bans/"+spammerID, object{"reason": "Spam"})

	exportAndRestore()
	assert.NotContains(t, string(readFile(t, export)), "unexported")
	assert.Equal(t, `["general"]`, admin.OK("GET "+restored+"/categories", nil).Get("categories.#.slug").Raw)
	assert.Equal(t, "Spam", admin.OK("GET "+restored+"/bans/"+spammerID, nil).Get("reason").Str)
	const ofFlags = "flags.#.[status,reason,reporter,resolved_by,note,created_at,target.author,target.title,target.deleted]"
	assert.Equal(t, admin.OK("GET "+acme+"/flags", nil).Get(ofFlags).Raw, admin.OK("GET "+restored+"/flags", nil).Get(ofFlags).Raw)

	const rows = `SELECT (SELECT count(*) FROM community.posts) + (SELECT count(*) FROM community.articles)
		+ (SELECT count(*) FROM community.actors WHERE name IN ('Asker', 'Documentation'))`
	before := f.count(rows)
	importInto("copy")
	assert.Equal(t, before, f.count(rows), "nothing is doubled, and nothing deleted is back")

	// The copy gets one change by a later export, and the next straight from the folder.
	writePages("second")
	importInto("acme")
	admin.OK("POST "+acme+"/flags/"+open+"/resolve", nil)
	exportAndRestore()
	assert.Equal(t, "second\n", admin.OK("GET "+restored+"/articles/followed", nil).Get("content").Str)
	assert.EqualValues(t, 2, admin.OK("GET "+restored+"/flags", nil).Get("open_count").Int())
	writePages("third")
	assert.Contains(t, importInto("copy"), "--overwrite")
	assert.Equal(t, "third\n", admin.OK("GET "+restored+"/articles/followed", nil).Get("content").Str)
	assert.Equal(t, "ours", admin.OK("GET "+restored+"/articles/edited", nil).Get("content").Str)
	run("import", "markdown", docs, "--community", "copy", "--overwrite")
	assert.Equal(t, "third\n", admin.OK("GET "+restored+"/articles/edited", nil).Get("content").Str)
	assert.Len(t, admin.OK("GET "+restored+"/articles", nil).Get("articles").Array(), 2)

	// A restore remembers where a withdrawn article was restricted to.
	writePlans := func(text string) {
		require.NoError(t, os.WriteFile(filepath.Join(docs, "plans.md"), []byte(text), 0o600))
	}
	const draft = "---\ndraft: true\n---\nplans"
	writePlans("plans")
	importInto("acme")
	admin.OK("POST "+acme+"/groups", object{"slug": "staff", "name": "Staff"})
	admin.OK("POST "+acme+"/categories", object{"slug": "people", "groups": []string{"staff"}})
	admin.OK("PATCH "+acme+"/articles/plans", object{"category": "people"})
	beforeWithdrawal := withoutOrigins(t, run("export", "--community", "acme"))
	writePlans(draft)
	importInto("acme")
	exportAndRestore()
	writePlans("plans")
	importInto("copy")
	assert.Equal(t, "people", admin.OK("GET "+restored+"/articles/plans", nil).Get("category").Str)

	// Content that was restored without origins is adopted. Only what had been deleted is new.
	run("import", "hamlet", beforeWithdrawal, "--community", "old", "--public")
	writePlans(draft)
	output, err := f.hamlet("import", "markdown", docs, "--community", "old")
	require.Error(t, err)
	assert.Regexp(t, `(?s)articles +1 +0 +0 +1 +2\n.+restored copy.+"edited.md".+Exposed 1 .+"plans.md"`, output)
	run("import", "markdown", docs, "--community", "old", "--overwrite")
	assert.Equal(t, `["deleted","edited","followed"]`, admin.OK("GET /communities/old/articles", nil).Get("articles.#.slug").Raw)
	assert.Regexp(t, `questions +1 +0 +0 +1 +0\nanswers +0 +0 +0 +2 +0\ncomments +0 +0 +0 +2 +0\n`, importInto("old"))
	before = f.count(rows)
	importInto("old")
	assert.Equal(t, before, f.count(rows))

	// A later export restricts and deletes.
	const rattle = "/topics/why-does-my-pump-p2-rattle"
	admin.OK("PATCH "+acme+rattle, object{"category": "people"})
	neverRestored := admin.OK("POST "+acme+"/articles", object{"title": "Never restored", "content": "x"}).Get("id").Str
	admin.OK("DELETE "+acme+"/articles/"+neverRestored, nil)
	brief := admin.OK("POST "+acme+"/articles", object{"title": "Brief", "content": "x"}).Get("id").Str
	leaf := admin.OK("POST "+acme+rattle+"/replies", object{"content": "x"}).Get("post_id").Str
	exportAndRestore()
	assert.Equal(t, "people", admin.OK("GET "+restored+rattle, nil).Get("topic.category").Str)
	admin.OK("DELETE "+acme+"/articles/"+brief, nil)
	admin.OK("DELETE "+acme+"/posts/"+leaf, nil)
	admin.OK("DELETE "+acme+"/topics/"+f.topic, nil)
	run("export", "--community", "acme", "--out", export)
	output, err = f.hamlet("import", "hamlet", export, "--community", "copy", "--public")
	require.Error(t, err)
	assert.Regexp(t, `(?s)Exposed 2 of the deleted posts.+Removed 1 of the articles`, output)
	exposed := anyID.FindAllString(regexp.MustCompile(`Exposed 2 .+\n.+`).FindString(output), -1)
	require.Len(t, exposed, 2)
	admin.OK("DELETE "+restored+"/topics/"+exposed[0], nil)
	admin.OK("DELETE "+restored+"/posts/"+exposed[1], nil)
	exportAndRestore()

	writePages("\x00")
	output, err = f.hamlet("import", "markdown", docs, "--community", "copy")
	require.Error(t, err)
	assert.Contains(t, output, "the import is incomplete")
	admin.OK("DELETE "+restored, nil)
}

// withoutOrigins saves an export as v0.1.0 would have made it, and returns the file's path.
func withoutOrigins(t *testing.T, export string) string {
	t.Helper()
	kept := regexp.MustCompile(`(?m)^.*"(origin|\w+_removal|end)":.*\n`).ReplaceAllString(export, "")
	kept += fmt.Sprintf(`{"end":true,"records":%d}`, strings.Count(kept, "\n")-1)
	path := filepath.Join(t.TempDir(), "old.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(kept), 0o600))
	return path
}
