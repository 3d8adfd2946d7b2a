package e2e_test

import (
	"fmt"
	"io/fs"
	"os"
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

// populate creates one of everything that an export must include, and of everything that it must omit.
func (f *fixture) populate() {
	admin := f.Operator
	asker := f.person("member")
	askerID := asker.OK("GET /me", nil).Get("id").Str
	admin.OK("PATCH "+acme, object{"name": "Acme pumps", "description": "All about pumps", "network": "read"})
	admin.OK("POST "+acme+"/groups", object{"slug": "staff", "name": "Staff"})
	admin.OK("PUT "+acme+"/groups/staff/members/"+askerID, nil)
	admin.OK("PUT "+acme+"/groups/staff/members/"+f.agentID, nil)
	admin.OK("PATCH "+acme+"/categories/support", object{"name": "Contracts", "groups": []string{"staff"}})
	admin.OK("POST "+acme+"/categories", object{"slug": "ideas", "description": "What to build next"})
	topic := func(category, title, content string) string {
		return asker.OK("POST "+acme+"/topics", object{"category": category, "title": title, "content": content}).Get("topic_id").Str
	}
	reply := func(topic, parent, content string) string {
		return asker.OK("POST "+acme+"/topics/"+topic+"/replies", object{"parent_post_id": parent, "content": content}).Get("post_id").Str
	}

	admin.OK("DELETE "+acme+"/topics/"+f.topic, nil)
	admin.OK("DELETE "+acme+"/topics/"+topic("general", "Rattle", "unexported topic"), nil)
	f.topic = topic("general", "Rattle", "It rattles at the <b>café</b>.\r\n\u2028上海 ")
	withdrawn := reply(f.topic, "", "unexported placeholder")
	edited := reply(f.topic, withdrawn, "First wording")
	held := f.holdReply("unexported draft")
	admin.OK("POST "+acme+"/approvals/"+held+"/approve", object{"content": "Bleed it."})
	f.await(held, "applied")
	reply(f.topic, f.topic, "On the question itself")
	f.exec("UPDATE community.posts SET via_network = true WHERE id = $1", edited)
	admin.OK("DELETE "+acme+"/posts/"+reply(f.topic, edited, "unexported leaf"), nil)
	admin.OK("DELETE "+acme+"/posts/"+withdrawn, nil)
	asker.OK("PATCH "+acme+"/posts/"+edited, object{"content": "Second wording"})
	asker.OK("POST "+acme+"/posts/"+held+"/solution", nil)
	admin.OK("PATCH "+acme+"/topics/"+f.topic, object{"title": "Why does it rattle?", "locked": true})
	asker.OK("PUT "+acme+"/posts/"+held+"/rating", object{"rating": "helpful"})
	admin.OK("POST "+acme+"/posts/"+held+"/confirm", nil)
	f.person("member").OK("PUT "+acme+"/posts/"+held+"/rating", object{"rating": "outdated", "note": "Newer pumps bleed themselves."})
	admin.OK("PATCH "+acme+"/topics/"+topic("general", "It rattles", "Mine too."), object{"duplicate_of": f.topic})
	reply(topic("support", "Our discount", "For staff only"), "", "Ten percent")

	admin.OK("POST "+acme+"/articles", object{"title": "Priming", "content": "Fill it first."})
	admin.OK("POST "+acme+"/articles", object{"title": "Price list", "content": "For staff only", "category": "support"})
	old := admin.OK("POST "+acme+"/articles", object{"title": "Old", "content": "unexported article"}).Get("id").Str
	admin.OK("DELETE "+acme+"/articles/"+old, nil)
	admin.OK("POST "+acme+"/conversations", object{"participant_ids": []string{askerID}, "content": "unexported message"})
	post := func(date string) object {
		return object{"author_id": "1", "content": "Written on " + date, "created_at": date + "T09:00:00Z"}
	}
	admin.OK("POST "+acme+"/import", object{"source": "forum", "records": []object{
		{"id": "1", "author": object{"name": "Former member"}},
		{"id": "1", "topic": object{"title": "Valves", "category": "ideas", "post": post("2016-08-01"), "attribution": object{
			"name": "Old forum", "id": "1", "url": "https://forum.example.com/1", "license": "CC BY 4.0",
		}}},
		{"id": "2", "reply": object{"topic_id": "1", "post": post("2016-08-09")}},
		{"id": "3", "reply": object{"parent_id": "2", "post": post("2016-08-02")}},
	}})
}

// hamlet runs a command of the real binary as the operator.
func (f *fixture) hamlet(args ...string) (string, error) {
	return harness.Run(f.t, []string{"HAMLET_URL=" + f.Operator.URL, "HAMLET_KEY=" + f.Operator.Key}, args...)
}

// restore imports a file into the community "copy", and returns the report and that community's export.
func (f *fixture) restore(path string) (report, export string) {
	report, err := f.hamlet("import", "hamlet", path, "--community", "copy", "--public")
	require.NoError(f.t, err, report)
	stacktest.Eventually(f.t, func(c *assert.CollectT) {
		assert.Zero(c, f.count("SELECT count(*) FROM community.author_addresses WHERE user_id IS NOT NULL AND NOT handed_over"))
	})
	export, err = f.hamlet("export", "--community", "copy")
	require.NoError(f.t, err, export)
	return report, export
}

var (
	anyID      = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	authorKind = regexp.MustCompile(`,"kind":"\w+"`)
)

// content returns the lines of any release's export that a restore must preserve. Ids are replaced by numbers, in order of appearance.
func content(export string) (lines []string) {
	numbers := map[string]int{}
	export = strings.ReplaceAll(export, "/communities/copy/", acme+"/") // A restore points images at their new community.
	for line := range strings.Lines(authorKind.ReplaceAllString(export, "")) {
		switch record := gjson.Parse(line); {
		case record.Get("format").Exists():
			lines = append(lines, record.Get("community.name").Str, record.Get("community.description").Str)
		case record.Get("[member,agent,group_member,end,ban,flag,origin,post_removal,article_removal].#").Int() == 0:
			lines = append(lines, anyID.ReplaceAllStringFunc(line, func(id string) string {
				if numbers[id] == 0 {
					numbers[id] = len(numbers) + 1
				}
				return fmt.Sprint("#", numbers[id])
			}))
		}
	}
	return lines
}

func TestAnExportRestoresWithoutLoss(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	f.populate()
	f.Operator.OK("PATCH /communities/acme", map[string]any{"language": "french"})
	path := filepath.Join(t.TempDir(), "acme.jsonl")
	output, err := f.hamlet("export", "--community", "acme", "--out", path)
	require.NoError(t, err, output)
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.NotRegexp(t, `unexported|hmlt_|argon2`, string(saved))

	report, again := f.restore(path)
	assert.Equal(t, content(string(saved)), content(again))
	assert.Len(t, content(again), 30)
	assert.Contains(t, report, "Not restored: accounts, memberships")
	assert.Equal(t, "french", f.Operator.OK("GET /communities/copy", nil).Get("language").String())

	// Compare the API's responses too, which catches anything that both exports omit.
	for _, route := range []string{"/topics/rattle-2", "/topics/valves", "/topics/our-discount", "/articles/price-list", "/categories"} {
		shown := func(community string) []string {
			raw := f.Operator.OK("GET /communities/"+community+route, nil).Raw
			return content(regexp.MustCompile(`"(author_kind|version)":"\w*"|/c/\w+`).ReplaceAllString(raw, `"":0`))
		}
		assert.Equal(t, shown("acme"), shown("copy"), route)
	}
	anonymous := f.Operator.As("")
	assert.EqualValues(t, 1, anonymous.OK("GET /communities/copy/search?query=bleed", nil).Get("total").Int())
	assert.Zero(t, anonymous.OK("GET /communities/copy/search?query=staff+or+percent", nil).Get("total").Int())
	assert.Len(t, f.Operator.OK("GET /communities/copy/members", nil).Get("members").Array(), 1)
	// Only the operator is a member of the copy, and so has their posts back.
	assert.Equal(t, 1, f.count(`SELECT count(DISTINCT a.id) FROM community.posts p JOIN community.communities c ON c.id = p.community_id
		JOIN community.actors a ON a.id IN (p.author_id, p.approved_by) WHERE c.slug = 'copy' AND a.kind <> 'imported'`))

	writes := "SELECT count(*) FROM community.audit_entries WHERE action = 'content.imported'"
	before := f.count(writes)
	f.restore(path)
	assert.Equal(t, before, f.count(writes), "importing again changes nothing")
	output, err = f.hamlet("import", "hamlet", path, "--community", "acme")
	require.Error(t, err)
	assert.Contains(t, output, `made from "acme" itself`)
	f.Operator.OK("DELETE /communities/copy", nil)
}

// The file is never regenerated, because it represents the exports that people have kept.
func TestTheFirstVersionOfTheFormatRestoresWithoutLoss(t *testing.T) {
	t.Parallel()
	path := filepath.Join(harness.Root(), "internal", "importer", "export", "testdata", "version-1.jsonl")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	_, again := newFixture(t, 1).restore(path)
	assert.Equal(t, content(string(kept)), content(again))
}
