package stackexchange_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/stackexchange"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func run(t *testing.T, h *stacktest.Hamlet, c stacktest.Community, path string) (*importer.Report, error) {
	t.Helper()
	dump, err := stackexchange.Open(path, stackexchange.Options{})
	require.NoError(t, err)
	to := importer.Destination{Server: importer.Server{URL: h.URL, Key: c.Owner.Key}, Community: c.Slug}
	return importer.Run(t.Context(), dump, to, io.Discard)
}

func TestADumpBecomesSearchableThreads(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	folder := filepath.Join(t.TempDir(), "pumps.stackexchange.com")
	require.NoError(t, os.CopyFS(folder, os.DirFS(sample)))

	report, err := run(t, h, c, folder)
	require.NoError(t, err)
	found, err := h.Search.Search(c.Owner.Ctx, &searchv1.SearchRequest{Community: c.Slug, Query: "max_flow"})
	require.NoError(t, err)
	assert.Len(t, found.GetResults(), 1)
	assert.Equal(t, map[string]importer.Counts{
		"questions": {Imported: 2}, "answers": {Imported: 2}, "comments": {Imported: 2}, "solutions": {Imported: 1},
		"authors": {Imported: 5}, "other rows": {Skipped: 1},
	}, report.Counts)

	thread := c.Thread("why-does-my-pump-p2-rattle")
	var posts []string
	for _, p := range thread.GetPosts() {
		posts = append(posts, fmt.Sprintf("%s %d %t %s: %s",
			p.GetCreatedAt().AsTime().Format(time.StampMilli), p.GetDepth(), p.GetIsSolution(), p.GetAuthor(), p.GetContent()))
	}
	assert.Equal(t, []string{
		"Aug  2 15:39:14.947 0 false Asker: It rattles at the *café* once max_flow is reached.",
		"Aug  2 16:00:00.000 1 false Passer-by: Which `Model<T>` is it?",
		"Aug  3 09:00:00.000 0 true Former member: Bleed it:\n\n```\npump --bleed && pump --start\n```",
		"Aug  3 10:00:00.000 1 false Asker: That **worked**.",
		"Aug  4 09:00:00.000 0 false Anonymous: Check the impeller.",
	}, posts)
	assert.Equal(t, "Why does my pump <P2> rattle?", thread.GetTopic().GetTitle())
	assert.Equal(t, 18, thread.GetPosts()[0].GetEditedAt().AsTime().Day())
	assert.EqualExportedValues(t, &communityv1.Source{
		Name: "pumps.stackexchange.com", Id: "2", Url: "https://pumps.stackexchange.com/questions/2", License: "CC BY-SA 3.0",
	}, thread.GetTopic().GetSource())
	assert.Equal(t, "user77", c.Thread("which-valve-fits").GetTopic().GetAuthor())

	report, err = run(t, h, c, sample)
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Unchanged: 2}, report.Counts["questions"], "a copy in another folder is the same source")
	assert.Equal(t, 6, h.Count("SELECT count(*) FROM community.posts"))

	other := files{"Posts.xml": strings.ReplaceAll(sampleFiles(t)["Posts.xml"], "2016-", "2015-")}
	report, err = run(t, h, c, other.save(t))
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Imported: 2}, report.Counts["questions"], "another dump with the same ids is another source")
}

func TestAWholeDumpCompletesOneThatWasCutShort(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	cut := sampleFiles(t)
	cut["Posts.xml"], _, _ = strings.Cut(cut["Posts.xml"], "Which valve")

	report, err := run(t, h, c, cut.save(t))
	require.ErrorContains(t, err, "Posts.xml: the file is cut short: it ends on line 7")
	assert.Equal(t, importer.Counts{Imported: 1}, report.Counts["questions"])

	report, err = run(t, h, c, sample)
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Imported: 1, Unchanged: 1}, report.Counts["questions"])
	assert.Equal(t, importer.Counts{Imported: 1, Unchanged: 1}, report.Counts["answers"])
	assert.True(t, c.Thread("why-does-my-pump-p2-rattle").GetTopic().GetIsSolved())
}

func TestEachBadRowIsReportedAndTheRestGoesOn(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	rows := []string{
		`<posts>`,
		`<row Id="1" PostTypeId="1" Title="Sound" Body="a" AcceptedAnswerId="99" OwnerDisplayName="&#x200B;" />`,
		`<row Id="2" PostTypeId="2" ParentId="1" Body="a&#x0;" />`,
		`<row Id="3" PostTypeId="2" ParentId="1" Body="no end`,
		`<row Id="4" PostTypeId="2" ParentId="1" Body="sound" />`,
		`<row Id="5" PostTypeId="2" ParentId="1" Body="<p>not & escaped</p>" />`,
		`<row Id="6" PostTypeId="2" ParentId="1" Body="` + strings.Repeat("x", 5<<20) + `" />`,
		`<row Id="7" PostTypeId="2" ParentId="1" Body="` + strings.Repeat("x", 65536) + `" />`,
		`<row Id="8" PostTypeId="2" ParentId="1" Body="&#x200B;" />`,
		`<row Id="9" PostTypeId="2" ParentId="1" Body="a" CreationDate="02/08/2016" />`,
		`<row PostTypeId="2" ParentId="1" Body="a" />`,
		`<row Id="11" PostTypeId="2" ParentId="98" Body="a" />`,
		`<row Id="12" PostTypeId="2" ParentId="1" Body="sound" />`,
		`</posts>`,
	}
	report, err := run(t, h, c, files{"Posts.xml": strings.Join(rows, "\n")}.save(t))
	require.ErrorContains(t, err, "8 of its items missing")
	_, err = run(t, h, c, files{"Posts.xml": strings.Join(rows, "\n")}.save(t))
	require.ErrorContains(t, err, "8 of its items missing", "they are still missing")

	reasons := map[string]string{}
	for _, skip := range report.Notes {
		for _, label := range skip.Labels {
			reasons[label] = skip.Reason
		}
	}
	want := map[string]string{
		"line 4": "not valid XML", "line 6": "not valid XML", "line 7": "longer than 4 MiB",
		"7": "65535", "8": "visible character", "9": "CreationDate must be", "line 11": "has no Id",
		"11": "the post that it answers is missing", `question "1"`: "the accepted reply is missing",
	}
	assert.Len(t, reasons, len(want))
	for label, reason := range want {
		assert.Contains(t, reasons[label], reason, label)
	}
	assert.EqualValues(t, 3, c.Thread("sound").GetTopic().GetReplyCount())
}

func TestLinksLocksAndLicences(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	dump := files{
		"Posts.xml": `<posts>
			<row Id="1" PostTypeId="1" Title="First" ContentLicense="CC BY-SA 2.5" ClosedDate="2016-08-03T00:00:00"
				Body="&lt;a href='/questions/2/later'&gt;a&lt;/a&gt; &lt;a href='/q/77'&gt;b&lt;/a&gt;&#x0E;" />
			<row Id="2" PostTypeId="1" Title="Later" Body="text" />
			<row Id="3" PostTypeId="2" ParentId="1" Body="text" ContentLicense="CC BY-SA 4.0" />
			<row Id="1000000001" PostTypeId="1" Title="Made up" Body="text" />
			<row Id="1000000010" PostTypeId="2" ParentId="1000000001" Body="text" />
		</posts>`,
		"Comments.xml": `<comments><row Id="1" PostId="2" Text="Please [edit], as in https://pumps.stackexchange.com/a/3/9" /></comments>`,
	}
	folder := filepath.Join(t.TempDir(), "pumps.stackexchange.com")
	require.NoError(t, os.CopyFS(folder, os.DirFS(dump.save(t))))
	_, err := run(t, h, c, folder)
	require.NoError(t, err)
	assert.Equal(t, 2, h.Count("SELECT count(*) FROM community.topics"))

	first := c.Thread("first")
	assert.True(t, first.GetTopic().GetLocked())
	assert.Equal(t, "CC BY-SA 2.5", first.GetTopic().GetSource().GetLicense())
	assert.Equal(t, "CC BY-SA 4.0", first.GetPosts()[1].GetLicense())
	link := regexp.MustCompile(`^\[a\]\(\.\./t/(.*?)\) \[b\]\(https://pumps.stackexchange.com/q/77\)$`).
		FindStringSubmatch(first.GetPosts()[0].GetContent())
	require.NotNil(t, link, first)
	comment := c.Thread(link[1]).GetPosts()[1].GetContent()
	name := strings.TrimSuffix(link[1], "2") + "3"
	assert.Equal(t, "Please [edit](https://pumps.stackexchange.com/posts/2/edit), "+
		"as in [https://pumps.stackexchange.com/a/3/9](../t/"+name+")", comment)
	assert.Equal(t, "First", c.Thread(name).GetTopic().GetTitle())

	require.NoError(t, os.WriteFile(
		filepath.Join(folder, "Comments.xml"), []byte(`<comments><row Id="2" PostId="1" Text="New" /></comments>`), 0o600,
	))
	_, err = run(t, h, c, folder)
	require.NoError(t, err, "a closed question can have new comments")
}

func TestALaterDumpRevisesPostsAndAnOlderOneDoesNot(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	_, err := run(t, h, c, sample)
	require.NoError(t, err)
	const slug = "why-does-my-pump-p2-rattle"
	later := sampleFiles(t)
	later["Posts.xml"] = strings.NewReplacer(
		"rattle?", "knock?", "2016-08-18T", "2017-01-01T", `AcceptedAnswerId="1"`, `AcceptedAnswerId="3"`,
		`Body="&lt;p&gt;Check the`, `LastEditDate="2017-01-01" Body="&lt;p&gt;Replace the`,
	).Replace(later["Posts.xml"])
	later["Comments.xml"] = strings.NewReplacer(
		"**worked**", "failed", "</comments>", `<row Id="3" PostId="4" Text="On a tag's wiki" /></comments>`,
	).Replace(later["Comments.xml"])
	site := filepath.Join(t.TempDir(), "pumps.stackexchange.com")
	require.NoError(t, os.CopyFS(site, os.DirFS(later.save(t))))

	report, err := run(t, h, c, site)
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Updated: 2}, report.Counts["questions"], "it is the same source, though its first title has changed")
	assert.Equal(t, "https://pumps.stackexchange.com/questions/5", c.Thread("which-valve-fits").GetTopic().GetSource().GetUrl())
	assert.NotEmpty(t, c.Find("knock"))
	assert.Empty(t, c.Find("check"))
	assert.Equal(t, importer.Counts{Updated: 1}, report.Counts["solutions"])

	report, err = run(t, h, c, sample)
	require.NoError(t, err)
	assert.Contains(t, report.String(), "Skipped 1 of the comments: is older than")
	assert.Contains(t, report.String(), "Skipped 1 of the solutions: is older than")
	thread := c.Thread(slug)
	assert.Equal(t, "Why does my pump <P2> knock?", thread.GetTopic().GetTitle())
	assert.Subset(t, contents(thread), []string{"Replace the impeller.", "That failed."})

	// This one has no site, and no question with the text that was imported.
	withdrawn := files{"Posts.xml": strings.NewReplacer(
		"knock?", "bang?", "fits?", "leaks?", "2017-", "2018-", `AcceptedAnswerId="3"`, "",
	).Replace(later["Posts.xml"])}.save(t)
	report, err = run(t, h, c, withdrawn)
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Updated: 2}, report.Counts["questions"])
	assert.Equal(t, importer.Counts{Removed: 1}, report.Counts["solutions"])
	_, err = run(t, h, c, site)
	require.NoError(t, err)
	assert.False(t, c.Thread(slug).GetTopic().GetIsSolved(), "an older dump does not bring it back")
}

func contents(thread *communityv1.Thread) (texts []string) {
	for _, post := range thread.GetPosts() {
		texts = append(texts, post.GetContent())
	}
	return texts
}

func TestWhatAnswersADeletedTopicIsNotMissing(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	_, err := run(t, h, c, sample)
	require.NoError(t, err)
	_, err = h.Threads.DeleteTopic(c.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: c.Slug, TopicId: "which-valve-fits"})
	require.NoError(t, err)
	later := sampleFiles(t)
	later["Posts.xml"] = strings.Replace(later["Posts.xml"], "</posts>", `<row Id="6" PostTypeId="2" ParentId="5" Body="a" /></posts>`, 1)
	later["Comments.xml"] = strings.Replace(later["Comments.xml"], "</comments>", `<row Id="3" PostId="6" Text="a" /></comments>`, 1)

	report, err := run(t, h, c, later.save(t))
	require.NoError(t, err)
	assert.Equal(t, importer.Counts{Unchanged: 2, Skipped: 1}, report.Counts["comments"])
}

func TestImportingAgainBringsScoresAndDuplicates(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("pumps")
	_, err := run(t, h, c, sample)
	require.NoError(t, err)
	const rattle, valve = "why-does-my-pump-p2-rattle", "which-valve-fits"
	solution := c.Thread(rattle).GetSolutionPostId().GetValue()
	_, err = h.Ratings.RateAnswer(c.Owner.Ctx, &communityv1.RateAnswerRequest{Community: c.Slug, PostId: solution, Rating: "helpful"})
	require.NoError(t, err)

	for score, want := range map[string]int32{"7": 8, "-2": 1} {
		dump := sampleFiles(t)
		dump["Posts.xml"] = strings.Replace(dump["Posts.xml"], `<row Id="1" `, `<row Id="1" Score="`+score+`" `, 1)
		dump["PostLinks.xml"] = `<postlinks>
			<row Id="1" PostId="2" RelatedPostId="5" LinkTypeId="1" />
			<row Id="2" PostId="5" RelatedPostId="404" LinkTypeId="3" />
			<row Id="3" PostId="5" RelatedPostId="2" LinkTypeId="3" />
		</postlinks>`
		_, err = run(t, h, c, dump.save(t))
		require.NoError(t, err)
		post, err := h.Threads.GetPost(c.Owner.Ctx, &communityv1.GetPostRequest{Community: c.Slug, PostId: solution})
		require.NoError(t, err)
		assert.Equal(t, want, post.GetHelpfulCount())
	}
	original := c.Thread(rattle).GetTopic()
	assert.Equal(t, original.GetId(), c.Thread(valve).GetTopic().GetDuplicateOf().GetValue())
	assert.Nil(t, original.GetDuplicateOf())
	assert.EqualValues(t, 2, original.GetAnswerCount())
}
