package community_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (f fixture) get(key, route string) *http.Response {
	f.t.Helper()
	req, err := http.NewRequestWithContext(f.t.Context(), http.MethodGet, f.URL+"/api/v1/communities/"+route, nil)
	require.NoError(f.t, err)
	req.Header.Set("Authorization", "Bearer "+key)
	res, err := http.DefaultClient.Do(req)
	require.NoError(f.t, err)
	return res
}

// blockExports stops every export at its last section, after it has sent its first bytes.
func (f fixture) blockExports() {
	f.t.Helper()
	for i := range 3 {
		long := topic(strconv.Itoa(i), "Long")
		long.GetTopic().Post.Content = strings.Repeat("x ", 30_000)
		f.send(long)
	}
	// Authors are read from the articles too, so a lock on the table would stop an export too early.
	f.Exec(`CREATE FUNCTION community.after_the_test(content text) RETURNS text LANGUAGE sql STABLE
		AS 'SELECT content FROM pg_advisory_xact_lock_shared(1)'`)
	f.community.Article("Last", "the old text")
	f.community.AwaitIndex()
	f.Exec("ALTER TABLE community.articles RENAME TO stored_articles")
	f.Exec(`CREATE VIEW community.articles AS SELECT id, community_id, category_id, author_id, slug, title,
		community.after_the_test(content) AS content, created_at, updated_at, deleted_at, version FROM community.stored_articles`)
	tx, err := f.DB.Begin(f.t.Context())
	require.NoError(f.t, err)
	_, err = tx.Exec(f.t.Context(), "SELECT pg_advisory_xact_lock(1)")
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = tx.Rollback(context.WithoutCancel(f.t.Context())) })
}

func TestAnExportIsForAdminsAndIsAudited(t *testing.T) {
	t.Parallel()
	f := start(t)
	admin := f.community.Member("admin")
	for _, c := range []struct {
		key, route string
		want       apierr.Code
	}{
		{"hmlt_u_wrong", "acme/export", apierr.Unauthenticated},
		{f.community.Member("moderator").Key, "acme/export", apierr.Forbidden},
		{f.community.TrustedAgent().Key, "acme/export", apierr.Forbidden},
		{admin.Key, "nowhere/export", apierr.NotFound},
		{admin.Key, "%ff/export", apierr.InvalidRequest},
		{admin.Key, "acme/export?format=csv", apierr.InvalidRequest},
	} {
		res := f.get(c.key, c.route)
		body, err := io.ReadAll(res.Body)
		require.NoError(t, errors.Join(err, res.Body.Close()))
		assert.Equal(t, c.want.HTTPStatus(), res.StatusCode, c.route)
		assert.Regexp(t, `^\{"error":\{"code":"`+string(c.want)+`","message":".+","details":.+\}\}$`, string(body))
	}

	res := f.get(admin.Key, "acme/export")
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	assert.Equal(t, "application/x-ndjson", res.Header.Get("Content-Type"))
	assert.Regexp(t, `^\{"format":"hamlet-export","version":1,.+\n(\{"id":.+\n){6}\{"end":true,"records":6\}\n$`, string(body))
	assert.Equal(t, 1, f.Count("SELECT count(*) FROM community.audit_entries WHERE action = 'community.exported'"))
}

func TestAnExportIsOneSnapshot(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.community.Article("Last", "the old text")
	tx, err := f.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), "LOCK community.articles; UPDATE community.articles SET content = 'the new text'")
	require.NoError(t, err)

	stream, err := f.transfer.Export(f.community.Owner.Ctx, &communityv1.ExportRequest{Community: "acme"})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, f.Count(`SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%FROM actors WHERE id IN%'`))
	})
	require.NoError(t, tx.Commit(t.Context()))
	chunk, err := stream.Recv()
	require.NoError(t, err)
	assert.Contains(t, string(chunk.GetData()), "the old text")
}

func TestExportsAreLimitedAndInterruptionsAreDetectable(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.blockExports()
	owner := f.community.Owner
	var running []io.ReadCloser
	for range 3 {
		res := f.get(owner.Key, "acme/export")
		defer res.Body.Close()
		require.Equal(t, http.StatusOK, res.StatusCode)
		running = append(running, res.Body)
	}
	refused := f.get(owner.Key, "acme/export")
	defer refused.Body.Close()
	assert.Equal(t, http.StatusTooManyRequests, refused.StatusCode)
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))

	require.NoError(t, running[0].Close())
	stacktest.Eventually(t, func(c *assert.CollectT) {
		res := f.get(owner.Key, "acme/export")
		defer res.Body.Close()
		assert.Equal(c, http.StatusOK, res.StatusCode, "a reader that leaves makes room")
	})

	f.Exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name LIKE 'hamlet-community %'`)
	body, err := io.ReadAll(running[1])
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.NotContains(t, string(body), `"end":true`)
}
