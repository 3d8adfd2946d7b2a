package teams_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/teams"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const posts = `[
{"id": 2, "postType": "answer", "parentId": 1, "body": "<p>Bleed <b>it</b>.</p>", "ownerUserId": -1, "score": 4},
{"id": 1, "postType": "question", "title": "Pumps rattle", "tags": "|pumps|c#|", "ownerUserId": 7, "acceptedAnswerId": 2,
 "creationDate": "2020-01-02T03:04:05Z", "bodyMarkdown":
 "<img width='9' src='https://stackoverflowteams.com/c/acme/images/s/0a-0b.png'> [a](https://stackoverflowteams.com/c/acme/articles/3)"},
{"id": 3, "postType": "article", "title": "All about pumps", "bodyMarkdown": "café", "tags": "|pumps|", "score": 2, "ownerUserId": 7},
{"id": 4, "postType": "question", "postState": "Deleted", "title": "Deleted", "bodyMarkdown": "withheld"},
{"id": 5, "postType": "answer", "parentId": 4, "bodyMarkdown": "withheld"},
{"id": 6, "postType": "tagWiki", "bodyMarkdown": "withheld"}
]`

func sample(t *testing.T) map[string]string {
	t.Helper()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	return map[string]string{
		"posts.json": posts, "images/0A0B.png": picture.String(),
		"comments.json": `[{"id": 1, "postId": 2, "text": "Thanks", "userId": 7}, {"id": 2, "postId": 5, "text": "withheld"}]`,
		"users.json":    `[{"id": 7, "accountId": 70, "realName": "Asker"}]`,
		"accounts.json": `[{"accountId": 70, "verifiedEmail": " Asker@Example.com"}]`,
	}
}

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := writer.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(file, content)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	path := filepath.Join(t.TempDir(), "export.zip")
	require.NoError(t, os.WriteFile(path, archive.Bytes(), 0o600))
	return path
}

// items describes all that an export holds.
func items(path string) (all []string, _ error) {
	export, err := teams.Open(path, "")
	if err != nil {
		return nil, err
	}
	defer export.Close()
	err = export.Read(io.Discard, func(item importer.Item) error {
		all = append(all, fmt.Sprint(export.Describe().Name, item.Label, item.Record, item.Problem))
		return nil
	})
	return all, err
}

func TestATeamMovesInAndItsPeopleGetTheirPostsBack(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("acme")
	to := importer.Destination{Server: importer.Server{URL: h.URL, Key: c.Owner.Key}, Community: "acme"}
	run := func() (*importer.Report, error) {
		export, err := teams.Open(zipped(t, sample(t)), "")
		require.NoError(t, err)
		defer export.Close()
		return importer.Run(t.Context(), export, to, io.Discard)
	}
	_, err := run()
	require.ErrorContains(t, err, "pass --public")
	to.Public = true
	_, err = run()
	require.NoError(t, err)
	assert.Empty(t, stacktest.TablesWith(t, h.DB, "withheld", "asker@"))

	thread := c.Thread("pumps-rattle")
	assert.Equal(t, []string{"c#", "pumps"}, thread.GetTopic().GetTags())
	assert.Equal(t, 2020, thread.GetTopic().GetCreatedAt().AsTime().Year())
	answer := thread.GetPosts()[1]
	assert.Equal(t, "Anonymous true 4 Bleed **it**.",
		fmt.Sprint(answer.GetAuthor(), " ", answer.GetIsSolution(), answer.GetHelpfulCount(), " ", answer.GetContent()))
	link := regexp.MustCompile(`^!\[\]\(/api/v1/communities/acme/attachments/.*\(\.\./kb/(.*)\)$`).
		FindStringSubmatch(thread.GetPosts()[0].GetContent())
	require.NotNil(t, link, thread)
	article, err := h.Articles.GetArticle(c.Owner.Ctx, &communityv1.GetArticleRequest{Community: "acme", Id: link[1]})
	require.NoError(t, err)
	assert.Equal(t, []string{"pumps"}, article.GetTags())
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.attachment_uses"))

	_, err = h.Accounts.SignUp(
		t.Context(), &communityv1.SignUpRequest{Name: "Back again", Email: "asker@example.com", Password: stacktest.Password},
	)
	require.NoError(t, err)
	asker := h.SignIn("asker@example.com")
	_, err = h.Members.PutMember(asker.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: asker.ID})
	require.NoError(t, err)
	assert.Zero(t, h.Count("SELECT count(*) FROM community.author_addresses WHERE user_id IS NOT NULL"), "the address is not proved")
	accept := &communityv1.MarkSolutionRequest{Community: "acme", PostId: c.Reply(c.Owner, thread.GetTopic().GetId(), "Or this.")}
	_, err = h.Threads.MarkSolution(asker.Ctx, accept)
	stacktest.RequireCode(t, apierr.Forbidden, err)

	_, err = h.Accounts.UpdateUser(h.Operator().Ctx, &communityv1.UpdateUserRequest{Id: asker.ID, Email: new("asker@example.com")})
	require.NoError(t, err)
	stacktest.Eventually(t, func(collect *assert.CollectT) {
		assert.Equal(collect, "Back again", c.Thread("pumps-rattle").GetTopic().GetAuthor())
	})
	report, err := run()
	require.NoError(t, err)
	for noun, counts := range report.Counts {
		assert.Zero(t, counts.Imported+counts.Updated+counts.Removed, noun)
	}
	asker = h.SignIn("asker@example.com")
	_, err = h.Threads.MarkSolution(asker.Ctx, accept)
	require.NoError(t, err)

	_, err = h.Redactions.EraseUser(asker.Ctx, &communityv1.EraseUserRequest{Id: asker.ID})
	require.NoError(t, err)
	assert.Zero(t, h.Count("SELECT count(*) FROM community.actors WHERE name = 'Asker'"))
}

func TestExportsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	want, err := items(zipped(t, sample(t)))
	require.NoError(t, err)
	for variant, change := range map[string]func(name, text string) (string, string){
		"in a folder, by Windows": func(name, text string) (string, string) { return `Export\` + strings.ReplaceAll(name, "/", `\`), text },
		"capitals":                func(name, text string) (string, string) { return strings.ToUpper(name), text },
		"byte order mark, CRLF": func(name, text string) (string, string) {
			return name, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		},
		"quoted ids": func(name, text string) (string, string) {
			return name, strings.ReplaceAll(text, `"id": 1,`, `"id": "1",`)
		},
		"UTF-16": func(name, text string) (string, string) {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return name, encoded
		},
	} {
		files := map[string]string{"__MACOSX/posts.json": "\x00"}
		for name, content := range sample(t) {
			newName, text := change(name, content)
			if strings.HasSuffix(name, ".json") {
				content = text
			}
			files[newName] = content
		}
		got, err := items(zipped(t, files))
		require.NoError(t, err, variant)
		assert.Equal(t, want, got, variant)
	}
	archive, err := zip.OpenReader(zipped(t, sample(t)))
	require.NoError(t, err)
	defer archive.Close()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, archive))
	got, err := items(folder)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestDamageIsNamed(t *testing.T) {
	t.Parallel()
	for want, files := range map[string]map[string]string{
		"has no posts.json":                     {"users.json": "[]"},
		"posts.json is not a JSON array":        {"posts.json": "{}"},
		"damaged or cut short at item 2":        {"posts.json": posts[:150]},
		"item 2 of posts.json is longer than 4": {"posts.json": `[{"id": 1}, {"body": "` + strings.Repeat("x", 5<<20) + `"}]`},
		`at "images/a.png", it expands past`:    {"posts.json": posts, "images/a.png": strings.Repeat("x", 101<<20)},
	} {
		_, err := items(zipped(t, files))
		require.ErrorContains(t, err, want)
	}
	all, err := items(zipped(t, map[string]string{"posts.json": strings.Replace(posts, `"score": 4`, `"score": "many"`, 1)}))
	require.NoError(t, err)
	assert.Contains(t, all[0], "item 1 of posts.json")
}
