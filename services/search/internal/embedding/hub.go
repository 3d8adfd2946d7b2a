package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	defaultStallTimeout = time.Minute
	progressInterval    = 2 * time.Second
)

// hubName matches owner/name and owner/name@revision. No element may start with a dot, which prevents path traversal.
var hubName = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?$`)

// locate returns the folder that holds a model, downloading what it lacks if the model is on Hugging Face.
func locate(ctx context.Context, log *slog.Logger, model, cacheDir string) (string, error) {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		return model, nil
	}
	match := hubName.FindStringSubmatch(model)
	if match == nil {
		return "", errors.New("it is neither a folder nor a Hugging Face name (owner/name or owner/name@revision)")
	}
	name, revision := match[1], match[2]
	if name == DefaultModel {
		revision = cmp.Or(revision, defaultRevision)
	}
	revision = cmp.Or(revision, "main")
	if cacheDir == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("find a cache directory: %w", err)
		}
		cacheDir = filepath.Join(userCache, "hamlet", "models")
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	repo := repository{
		log: log.With("model", name),
		url: endpoint + "/" + name + "/resolve/" + revision,
		dir: filepath.Join(cacheDir, name, revision),
	}
	return repo.dir, repo.sync(ctx)
}

// A repository is one revision of a model on the hub, and its copy in the cache.
type repository struct {
	log      *slog.Logger
	url, dir string
}

func (r repository) sync(ctx context.Context) error {
	for _, file := range []string{configFile, modulesFile, sentenceFile, poolingFile, tokenizerFile, weightsFile} {
		if _, err := os.Stat(filepath.Join(r.dir, file)); err == nil {
			continue
		}
		if file == weightsFile {
			// A model that we cannot run is refused before its one large file is downloaded.
			if _, err := readSpec(r.dir); err != nil {
				return err
			}
		}
		if err := r.download(ctx, file); err != nil {
			return fmt.Errorf("download %s: %w", file, err)
		}
	}
	return nil
}

func (r repository) download(ctx context.Context, file string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := stallTimeout()
	stall := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("nothing was received for %s", timeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url+"/"+file, nil)
	if err != nil {
		return err
	}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := checkHubResponse(response); err != nil {
		return err
	}

	received := int64(0)
	total := response.ContentLength
	var logged time.Time
	progress := progressFunc(func(n int) {
		stall.Reset(timeout)
		received += int64(n)
		if file == weightsFile && (time.Since(logged) >= progressInterval || received == total) {
			r.log.InfoContext(ctx, "downloading the embedding model", "bytes", received, "total_bytes", total)
			logged = time.Now()
		}
	})
	return writeAtomically(filepath.Join(r.dir, file), io.TeeReader(response.Body, progress))
}

// stallTimeout is how long a download may receive nothing. Hugging Face's own clients read the same variable.
func stallTimeout() time.Duration {
	timeout, err := time.ParseDuration(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s")
	if err != nil || timeout <= 0 {
		return defaultStallTimeout
	}
	return timeout
}

func checkHubResponse(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusOK:
		// A proxy's sign-in page would otherwise stay in the cache for good.
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return errors.New("the hub answered with a web page: check HF_ENDPOINT and any proxy")
		}
		return nil
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("there is no such folder, and the hub answered %s: check the name and revision, "+
			"that it is a sentence-transformers model with safetensors weights, and HF_TOKEN if it is private", response.Status)
	default:
		return fmt.Errorf("the hub answered %s", response.Status)
	}
}

// writeAtomically makes the file appear whole or not at all, so several processes may write it at once.
func writeAtomically(path string, content io.Reader) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// A progressFunc is a writer that reports how many bytes it is given.
type progressFunc func(n int)

func (f progressFunc) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}
