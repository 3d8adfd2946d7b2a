package markdown_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/markdown"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

type fixture struct {
	*stacktest.Hamlet
	community         stacktest.Community
	t                 *testing.T
	overwrite, dryRun bool
}

func start(t *testing.T) fixture {
	h := stacktest.Start(t)
	return fixture{h, h.Community("acme"), t, false, false}
}

func (f fixture) try(dir string, options markdown.Options) (*importer.Report, error) {
	folder, err := markdown.Open(f.t.Context(), dir, options)
	require.NoError(f.t, err)
	server := importer.Server{URL: f.URL, Key: f.community.Owner.Key}
	to := importer.Destination{Server: server, Community: "acme", Category: "general", Overwrite: f.overwrite, DryRun: f.dryRun}
	return importer.Run(f.t.Context(), folder, to, io.Discard)
}

func (f fixture) run(dir string, options markdown.Options) importer.Counts {
	f.t.Helper()
	report, err := f.try(dir, options)
	require.NoError(f.t, err)
	return report.Counts[markdown.Articles]
}

// runIncomplete is for a folder in which one page cannot be imported.
func (f fixture) runIncomplete(dir string, options markdown.Options) importer.Counts {
	f.t.Helper()
	report, err := f.try(dir, options)
	require.ErrorContains(f.t, err, "1 of its items missing")
	return report.Counts[markdown.Articles]
}

func (f fixture) update(change *communityv1.UpdateArticleRequest) {
	f.t.Helper()
	change.Community = "acme"
	_, err := f.Articles.UpdateArticle(f.community.Owner.Ctx, change)
	require.NoError(f.t, err)
}

func (f fixture) article(slug string) *communityv1.Article {
	f.t.Helper()
	article, err := f.Articles.GetArticle(f.community.Owner.Ctx, &communityv1.GetArticleRequest{Community: "acme", Id: slug})
	require.NoError(f.t, err)
	return article
}

func (f fixture) hits(query string) int {
	f.t.Helper()
	found, err := f.Search.Search(f.community.Owner.Ctx, &searchv1.SearchRequest{Community: "acme", Query: query})
	require.NoError(f.t, err)
	return len(found.GetResults())
}

var keep, prune = markdown.Options{}, markdown.Options{Prune: true}

func TestArticlesFollowTheirFolder(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.community.Article("Valves", "Written here")
	dir := files{"a.md": "# Pumps\n[v](v.md#types) [s](s.md)", "v.md": "# Valves\n[p](a.md) kestrel"}.save(t)

	assert.Equal(t, importer.Counts{Imported: 2}, f.run(dir, keep))
	assert.Equal(t, "[v](../kb/valves-2#types) [s](s.md)\n", f.article("pumps").GetContent())
	assert.Equal(t, "general", f.article("pumps").GetCategory().GetValue())
	assert.Equal(t, 1, f.hits("kestrel"))
	entries := f.Count("SELECT count(*) FROM community.audit_entries")
	assert.Equal(t, importer.Counts{Unchanged: 2}, f.run(dir, prune))
	assert.Equal(t, entries, f.Count("SELECT count(*) FROM community.audit_entries"))

	seals := files{"s.md": "# Seals\nbuzzard"}
	files{"v.md": "# All about valves\nvulture"}.saveIn(t, seals.saveIn(t, dir))
	assert.Equal(t, importer.Counts{Imported: 1, Updated: 2}, f.run(dir, keep))
	assert.Contains(t, f.article("pumps").GetContent(), "[s](../kb/seals)")
	assert.Equal(t, "All about valves", f.article("valves-2").GetTitle())
	assert.Equal(t, []int{0, 1}, []int{f.hits("kestrel"), f.hits("vulture")})

	require.NoError(t, os.Remove(filepath.Join(dir, "s.md")))
	files{"v.md": "\x00"}.saveIn(t, dir)
	assert.Equal(t, importer.Counts{Unchanged: 1, Skipped: 1}, f.runIncomplete(dir, keep))
	assert.Equal(t, importer.Counts{Updated: 1, Removed: 1, Skipped: 1}, f.runIncomplete(dir, prune))
	assert.Equal(t, []int{0, 1}, []int{f.hits("buzzard"), f.hits("vulture")}, "a file that is skipped is not gone")
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, f.Count("SELECT count(*) FROM community.articles WHERE slug = 'seals'"),
			"its slug is erased, and must still come back")
	})

	assert.Equal(t, importer.Counts{Imported: 1, Updated: 1, Skipped: 1}, f.runIncomplete(seals.saveIn(t, dir), prune))
	assert.Equal(t, "general", f.article("seals").GetCategory().GetValue())
	assert.Equal(t, "Written here", f.article("valves").GetContent())
}

func TestWhatModeratorsDidHolds(t *testing.T) {
	t.Parallel()
	for name, afterFirstImport := range map[string]string{
		"imported by this release":  "SELECT",
		"imported without any hash": "UPDATE community.imported_records SET text_hash = ''",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			f.community.RestrictedCategory("staff")
			dir := files{"moved.md": "old", "deleted.md": "old", "edited.md": "old", "pruned.md": "old"}.save(t)
			f.run(dir, keep)
			f.Exec(afterFirstImport)
			_, err := f.Articles.DeleteArticle(f.community.Owner.Ctx, &communityv1.DeleteArticleRequest{Community: "acme", Id: "deleted"})
			require.NoError(t, err)
			f.update(&communityv1.UpdateArticleRequest{Id: "moved", Category: new("staff")})
			f.update(&communityv1.UpdateArticleRequest{Id: "edited", Content: new("corrected")})
			f.update(&communityv1.UpdateArticleRequest{Id: "pruned", Title: new("Retitled")})
			assert.Equal(t, importer.Counts{Unchanged: 4}, f.run(dir, keep))

			files{"moved.md": "new", "deleted.md": "new", "edited.md": "new"}.saveIn(t, dir)
			require.NoError(t, os.Remove(filepath.Join(dir, "pruned.md")))
			report, err := f.try(dir, prune)
			require.ErrorContains(t, err, "1 of its items published")
			assert.Equal(t, importer.Counts{Updated: 1, Skipped: 3}, report.Counts[markdown.Articles])
			assert.Regexp(t, `(?s)Kept 1 .+"edited.md".+Exposed 1 .+"pruned.md".+--overwrite`, report.String())
			assert.Equal(t, "staff", f.article("moved").GetCategory().GetValue())
			assert.Equal(t, "corrected", f.article("edited").GetContent())
			assert.Equal(t, "Retitled", f.article("pruned").GetTitle())

			f.overwrite = true
			assert.Equal(t, importer.Counts{Updated: 1, Removed: 1, Unchanged: 1, Skipped: 1}, f.run(dir, prune))
			assert.Equal(t, "new\n", f.article("edited").GetContent())
		})
	}
}

func TestAPageThatBecomesADraftIsWithdrawn(t *testing.T) {
	t.Parallel()
	const draft = "---\ndraft: true\n---\n"
	f := start(t)
	f.community.RestrictedCategory("staff")
	published := files{"plans.md": "kestrel", "edited.md": "old"}
	dir := files{"home.md": "[p](plans.md)", "never.md": draft + "vulture", "_index.md": "---\ntitle: Home\n---", "logo.png": "x"}.save(t)
	assert.Equal(t, importer.Counts{Imported: 3, Skipped: 1}, f.run(published.saveIn(t, dir), keep))
	f.update(&communityv1.UpdateArticleRequest{Id: "plans", Category: new("staff")})
	f.update(&communityv1.UpdateArticleRequest{Id: "edited", Content: new("corrected")})

	report, err := f.try(files{"plans.md": draft + "kestrel", "edited.md": draft + "old"}.saveIn(t, dir), keep)
	require.ErrorContains(t, err, "delete it, or overwrite it")
	assert.Contains(t, report.String(), "Removed 1 of the articles: is a draft\n  \"plans.md\"")
	assert.Regexp(t, `stays published.+\n  "edited.md"`, report.String())
	assert.Zero(t, f.hits("kestrel or vulture"))
	assert.Equal(t, "[p](plans.md)\n", f.article("home").GetContent())

	f.run(published.saveIn(t, dir), keep)
	assert.Equal(t, "staff", f.article("plans").GetCategory().GetValue(), "it returns to where it was restricted")

	f.run(files{"plans.md": draft + "kestrel"}.saveIn(t, dir), keep)
	_, err = f.Communities.DeleteCategory(f.community.Owner.Ctx, &communityv1.DeleteCategoryRequest{Community: "acme", Slug: "staff"})
	require.NoError(t, err)
	folder, err := markdown.Open(t.Context(), published.saveIn(t, dir), keep)
	require.NoError(t, err)
	withoutCategory := importer.Destination{Server: importer.Server{URL: f.URL, Key: f.community.Owner.Key}, Community: "acme"}
	_, err = importer.Run(t.Context(), folder, withoutCategory, io.Discard)
	require.ErrorContains(t, err, "a category that is gone")
}

func TestFoldersStayApartAndACopyIsNoticed(t *testing.T) {
	t.Parallel()
	f := start(t)
	pumps := files{"README.md": "# Pumps", "setup.md": "# Setup"}
	f.run(pumps.saveIn(t, filepath.Join(t.TempDir(), "docs")), prune)
	valves := files{"README.md": "# Valves", "setup.md": "# Setup"}.saveIn(t, filepath.Join(t.TempDir(), "docs"))
	assert.Equal(t, importer.Counts{Imported: 2}, f.run(valves, prune))

	elsewhere := pumps.save(t)
	_, err := f.try(elsewhere, prune)
	require.ErrorContains(t, err, "looks like the folder that was imported as")
	choices := regexp.MustCompile(`--source (\S+)`).FindAllStringSubmatch(err.Error(), -1)
	assert.Equal(t, importer.Counts{Unchanged: 2}, f.run(elsewhere, markdown.Options{Source: choices[0][1]}))
	assert.Equal(t, importer.Counts{Imported: 2}, f.run(elsewhere, markdown.Options{Source: choices[1][1]}))
	assert.Equal(t, importer.Counts{Unchanged: 2}, f.run(elsewhere, keep))
}

func TestLinksReachAcrossBatches(t *testing.T) {
	t.Parallel()
	const count = 1050
	f := start(t)
	ring := files{}
	for i := range count {
		ring[fmt.Sprintf("%04d.md", i)] = fmt.Sprintf("[previous](%04d.md)", (i+count-1)%count)
	}
	assert.Equal(t, importer.Counts{Imported: count}, f.run(ring.save(t), keep))
	assert.Equal(t, count, f.Count("SELECT count(DISTINCT content) FROM community.articles WHERE content LIKE '%../kb/%'"))
}
