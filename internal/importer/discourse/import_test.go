package discourse_test

import (
	"fmt"
	"io"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/discourse"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func (f *forum) populate() {
	long := f.addTopic("Pumps rattle", object{"closed": true, "tags": []any{"pumps", object{"id": 1, "name": "noise"}}})
	f.addPost(long, `<p>See <a href="/t/valves/2/1">this</a>, <a class="mention" href="/u/x">@x</a> <img class="emoji" alt=":smile:" src="/e.png"></p>
		<div class="lightbox-wrapper"><a class="lightbox" href="https://cdn.example/a.png">
		<img src="https://cdn.example/b.png" alt="graph" data-base62-sha1="abc"><div class="meta">10 KB</div></a></div>`, nil)
	f.addPost(long, "withheld", object{"post_type": 4})
	f.addPost(long, "withheld", object{"hidden": true})
	f.addPost(long, "withheld", object{"deleted_at": "2020-02-01T00:00:00Z"})
	for range 40 {
		f.addPost(long, "Me too.", object{"reply_to_post_number": 2})
	}
	f.addPost(
		long, "Bleed it.", object{"accepted_answer": true, "reply_to_post_number": 5, "actions_summary": []object{{"id": 2, "count": 3}}},
	)
	f.addPost(f.addTopic("Valves", object{}), "text", nil)
	f.addPost(f.addTopic("Salaries", object{"category_id": 3}), "text", nil)
	f.addPost(f.addTopic("In a muted category", object{"muted": true}), "text", nil)
	f.addPost(f.addTopic("withheld", object{"visible": false}), "withheld", nil)
	f.addPost(f.addTopic("withheld", object{"archetype": "private_message"}), "withheld", nil)
	for i := range 30 {
		f.addPost(f.addTopic(fmt.Sprint("Filler ", i), object{}), "text", nil)
	}
}

func TestASiteMovesIn(t *testing.T) {
	t.Parallel()
	h, f := stacktest.Start(t), startForum(t)
	f.populate()
	c := h.Community("acme")
	_, err := discourse.Open(t.Context(), f.URL, discourse.Options{})
	require.ErrorContains(t, err, "403 Forbidden. Check the address, DISCOURSE_API_KEY")
	site, err := discourse.Open(t.Context(), f.URL+"/latest/", discourse.Options{Key: apiKey + "\n"})
	require.NoError(t, err)
	run := func(to importer.Destination) (*importer.Report, error) {
		to.Server = importer.Server{URL: h.URL, Key: c.Owner.Key}
		return importer.Run(t.Context(), site, to, io.Discard)
	}
	_, err = run(importer.Destination{Community: "acme"})
	require.ErrorContains(t, err, "pass --public")
	report, err := run(importer.Destination{Community: "absent", DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Imported: 34, Skipped: 2}, report.Counts[discourse.Topics])
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.communities"))

	to := importer.Destination{Community: "acme", Public: true}
	f.downAt.Store(10)
	report, err = run(to)
	require.ErrorContains(t, err, "stopped at topic 12")
	assert.Contains(t, report.String(), "Missing")
	f.downAt.Store(0)
	report, err = run(to)
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Imported: 27, Unchanged: 7, Skipped: 2}, report.Counts[discourse.Topics])
	for noun, counts := range report.Counts {
		assert.Zero(t, counts.Updated+counts.Removed, noun)
	}
	assert.Empty(t, stacktest.TablesWith(t, h.DB, "withheld", "asker@"))

	thread := c.Thread("pumps-rattle")
	assert.Equal(t, "true 41 [noise pumps]", fmt.Sprint(
		thread.GetTopic().GetLocked(), thread.GetTopic().GetReplyCount(), thread.GetTopic().GetTags(),
	))
	link := regexp.MustCompile(`^See \[this\]\(\.\./t/(.*)\), x :smile:\s+!\[graph\]\(/api/v1/communities/acme/attachments/[\w-]+\)$`).
		FindStringSubmatch(thread.GetPosts()[0].GetContent())
	require.NotNil(t, link, thread.GetPosts()[0].GetContent())
	assert.Equal(t, "Valves", c.Thread(link[1]).GetTopic().GetTitle())
	assert.Equal(t, 1, h.Count(`SELECT count(*) FROM community.topics t JOIN community.posts p ON p.id = t.solution_post_id
		JOIN community.standings s ON s.answer_id = p.id WHERE p.content = 'Bleed it.' AND p.depth = 1 AND p.edited_at IS NULL`))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.attachment_uses"))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.author_addresses WHERE email_hash = community.email_hash('asker@example.com')"))
	assert.Equal(t, 1, h.Count(
		"SELECT count(*) FROM community.topics JOIN community.category_groups USING (category_id) WHERE title = 'Salaries'",
	))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.topics JOIN community.category_groups USING (category_id)"))

	f.topics[1]["visible"] = false
	_, err = run(to)
	require.ErrorContains(t, err, "leaves 1 of its items published")
}
