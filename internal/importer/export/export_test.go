package export_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/export"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func sample(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile("testdata/version-1.jsonl")
	require.NoError(t, err)
	return string(content)
}

func open(t *testing.T, content string) (*export.File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := os.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return export.Open(file)
}

func read(t *testing.T, content string) (items []string, err error) {
	t.Helper()
	file, err := open(t, content)
	if err != nil {
		return nil, err
	}
	err = file.Read(io.Discard, func(item importer.Item) error {
		items = append(items, fmt.Sprint(item.Noun, item.Record, item.Problem))
		return nil
	})
	return items, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	clean := sample(t)
	want, err := read(t, clean)
	require.NoError(t, err)
	require.Len(t, want, strings.Count(clean, "\n")-2)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"byte order mark": "\ufeff" + clean, "UTF-16": utf16, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n \n"), "no last line end": strings.TrimSpace(clean),
	} {
		got, err := read(t, content)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestAFileThatIsNotWholeSaysWhere(t *testing.T) {
	t.Parallel()
	clean := sample(t)
	lines := slices.Collect(strings.Lines(clean))
	fewer := fmt.Sprintf("%d records were exported, and %d could be read", len(lines)-2, len(lines)-3)
	for _, c := range []struct{ content, want string }{
		{"", "the file is empty"},
		{"\x1f\x8b\x08", "line 1: expected the uncompressed JSON Lines"},
		{strings.Join(lines[1:], ""), "line 1: expected the first line"},
		{strings.Replace(clean, "-25T", "-25 ", 1), "Timestamp"},
		{strings.Replace(clean, `"version":1`, `"version":2`, 1), "has version 2, and this Hamlet reads up to 1"},
		{strings.Join(lines[:9], ""), "cut short: it ends on line 9"},
		{strings.Join(lines[:9], "") + lines[9][:20], "cut short: it ends on line 10"},
		{strings.Replace(clean, lines[9], "", 1), fewer},
		{strings.Replace(clean, `"group_ids"`, `"teams"`, 1), fewer},
		{clean + clean, fmt.Sprintf("line %d follows the export's last line", len(lines)+1)},
		{lines[0] + strings.Repeat("x", 15<<20), "line 2 is longer than 14 MiB"},
	} {
		_, err := read(t, c.content)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAPrivateCommunityIsPublishedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	c := h.Community("open")
	restore := func(public bool) error {
		file, err := open(t, strings.Replace(sample(t), `"visibility":"public"`, `"visibility":"private"`, 1))
		require.NoError(t, err)
		to := importer.Destination{Server: importer.Server{URL: h.URL, Key: c.Owner.Key}, Community: c.Slug, Public: public}
		_, err = importer.Run(t.Context(), file, to, io.Discard)
		return err
	}
	require.ErrorContains(t, restore(false), "pass --public")
	assert.Zero(t, h.Count("SELECT count(*) FROM community.topics"))
	require.NoError(t, restore(true))
	assert.Equal(t, 3, h.Count("SELECT count(*) FROM community.topics"))
}

// The server here is a proxy that loses the end of a response, and may or may not say so.
func TestADownloadThatBreaksOffLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	clean := sample(t)
	for want, declaredLength := range map[string]int{"broke off": len(clean), "lacks the last line": len(clean) - 5} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(declaredLength))
			_, _ = io.WriteString(w, clean[:len(clean)-5])
		}))
		t.Cleanup(proxy.Close)
		folder := t.TempDir()
		path := filepath.Join(folder, "acme.jsonl")
		require.NoError(t, os.WriteFile(path, []byte("yesterday's"), 0o600))

		_, err := export.Save(t.Context(), importer.Server{URL: proxy.URL}, "acme", path)
		require.ErrorContains(t, err, want)
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "yesterday's", string(kept))
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, left, 1)
	}
}
