package embedding

import (
	"context"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A fakeHub serves a tiny model under any name and revision.
type fakeHub struct {
	tinyModel
	serveWeights http.HandlerFunc // If set, it serves the weights.

	mu       sync.Mutex
	requests []string
}

func startHub(t *testing.T, hub *fakeHub) {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{owner}/{name}/resolve/{revision}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		hub.mu.Lock()
		hub.requests = append(hub.requests, r.URL.Path)
		hub.mu.Unlock()
		content, found := hub.files[r.PathValue("file")]
		switch {
		case r.Header.Get("Authorization") != "Bearer hub-token":
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			http.NotFound(w, r)
		case r.PathValue("file") == weightsFile && hub.serveWeights != nil:
			hub.serveWeights(w, r)
		default:
			w.Header().Set("Content-Length", strconv.Itoa(len(content)))
			_, _ = io.WriteString(w, content)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("HF_TOKEN", "hub-token")
}

// takeRequests returns the paths that were requested since it was last called.
func (h *fakeHub) takeRequests() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	requests := h.requests
	h.requests = nil
	return requests
}

func countFiles(t *testing.T, dir string) (n int) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return err
	}))
	return n
}

func TestOnlyMissingFilesAreDownloaded(t *testing.T) {
	hub := &fakeHub{tinyModel: newTinyModel(t)}
	startHub(t, hub)
	config := Config{Model: "acme/tiny", CacheDir: t.TempDir()}
	var log strings.Builder
	require.NoError(t, Fetch(t.Context(), slog.New(slog.NewTextHandler(&log, nil)), config.Model, config.CacheDir))
	assert.Len(t, hub.takeRequests(), len(hub.files))
	assert.Contains(t, log.String(), " bytes="+strconv.Itoa(len(hub.files[weightsFile])))

	_, err := Open(t.Context(), discard, config)
	require.NoError(t, err)
	assert.Empty(t, hub.takeRequests())

	require.NoError(t, os.Remove(filepath.Join(config.CacheDir, "acme/tiny/main", tokenizerFile)))
	_, err = Open(t.Context(), discard, config)
	require.NoError(t, err)
	assert.Equal(t, []string{"/acme/tiny/resolve/main/tokenizer.json"}, hub.takeRequests())
}

func TestEachRevisionIsDownloadedSeparately(t *testing.T) {
	hub := &fakeHub{tinyModel: newTinyModel(t)}
	startHub(t, hub)
	cache := t.TempDir()
	for model, revision := range map[string]string{DefaultModel: defaultRevision, DefaultModel + "@v1.0": "v1.0"} {
		require.NoError(t, Fetch(t.Context(), discard, model, cache))
		assert.Contains(t, hub.takeRequests(), "/"+DefaultModel+"/resolve/"+revision+"/"+weightsFile)
	}
}

func TestConcurrentDownloadsShareACache(t *testing.T) {
	hub := &fakeHub{tinyModel: newTinyModel(t)}
	startHub(t, hub)
	config := Config{Model: "acme/tiny", CacheDir: t.TempDir()}
	var opens sync.WaitGroup
	for range 4 {
		opens.Go(func() {
			_, err := Open(t.Context(), discard, config)
			assert.NoError(t, err)
		})
	}
	opens.Wait()
	assert.Equal(t, len(hub.files), countFiles(t, config.CacheDir))
}

func TestAFailedDownloadLeavesNothingOfItsFile(t *testing.T) {
	tiny, cache := newTinyModel(t), t.TempDir()
	sendPart := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = io.WriteString(w, "part")
		w.(http.Flusher).Flush()
	}
	for want, serve := range map[string]http.HandlerFunc{
		"unexpected EOF": sendPart,
		"503":            func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"a web page":     func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") },
	} {
		startHub(t, &fakeHub{tinyModel: tiny, serveWeights: serve})
		require.ErrorContains(t, Fetch(t.Context(), discard, "acme/tiny", cache), want)
		assert.Equal(t, len(tiny.files)-1, countFiles(t, cache))
	}

	startHub(t, &fakeHub{tinyModel: tiny, serveWeights: func(w http.ResponseWriter, r *http.Request) {
		sendPart(w, r)
		<-r.Context().Done()
	}})
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.05")
	require.ErrorContains(t, Fetch(t.Context(), discard, "acme/tiny", cache), "nothing was received for 50ms")
	assert.Equal(t, len(tiny.files)-1, countFiles(t, cache))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Fetch(ctx, discard, "acme/tiny", cache), context.Canceled)
}

func TestAnUnsupportedModelIsRefusedBeforeItsWeightsAreDownloaded(t *testing.T) {
	hub := &fakeHub{tinyModel: newTinyModel(t)}
	hub.files[configFile] = `{"model_type": "mpnet"}`
	startHub(t, hub)
	require.ErrorContains(t, Fetch(t.Context(), discard, "acme/tiny", t.TempDir()), "mpnet")
	assert.NotContains(t, hub.takeRequests(), "/acme/tiny/resolve/main/"+weightsFile)
}

func TestAWrongNameIsExplained(t *testing.T) {
	startHub(t, &fakeHub{})
	cache := t.TempDir()
	for _, name := range []string{"", "tiny", "/no/such/folder", "../tiny", "acme/..", "acme/tiny@", "acme/tiny@..", "acme/tiny?x"} {
		require.ErrorContains(t, Fetch(t.Context(), discard, name, cache), "neither a folder nor a Hugging Face name", name)
	}
	require.ErrorContains(t, Fetch(t.Context(), discard, "acme/missing", cache), "404 Not Found: check the name")
	t.Setenv("HF_TOKEN", "")
	require.ErrorContains(t, Fetch(t.Context(), discard, "acme/private", cache), "HF_TOKEN")
	assert.NoDirExists(t, filepath.Join(cache, "acme"))
}
