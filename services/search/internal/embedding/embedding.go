// Package embedding turns texts into sentence embeddings, with a BERT model in this process or on an OpenAI-compatible server.
//
// The forward pass is our own because ONNX Runtime needs a shared library, and the pure Go runtimes cost many times as much.
package embedding

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"unicode/utf8"
)

// DefaultModel is the model in the container image. Without a revision, it is fetched at defaultRevision.
const DefaultModel = "sentence-transformers/all-MiniLM-L6-v2"

const defaultRevision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

// Config says which model to run, and where.
type Config struct {
	Model  string `env:"HAMLET_EMBEDDING_MODEL" doc:"A name on Hugging Face with an optional @revision, a folder, or none. With a server, its name for the model. If unset, all-MiniLM-L6-v2."`
	URL    string `env:"HAMLET_EMBEDDING_URL" format:"url" doc:"An OpenAI-compatible server that runs the model instead, such as http://embeddings:8080/v1. It is sent every question and the start of every topic and article section, restricted ones too."`
	APIKey string `env:"HAMLET_EMBEDDING_API_KEY" doc:"The embedding server's bearer token"`

	CacheDir string // Where downloads are kept. The default is hamlet/models in the user's cache directory.
}

// Model embeds texts. It is safe for concurrent use.
type Model interface {
	// Embed returns a unit vector for each text. Text beyond the model's limit is ignored.
	// An in-process model uses at most the given number of cores, which must be at least 1.
	Embed(ctx context.Context, texts []string, cores int) ([][]float32, error)
}

// Open returns the model that c names, after downloading any of its files that are missing. It does not contact the server at c.URL.
func Open(ctx context.Context, log *slog.Logger, c Config) (Model, error) {
	if c.URL != "" {
		return newOpenAIClient(c)
	}
	dir, err := locate(ctx, log, c.Model, c.CacheDir)
	if err != nil {
		return nil, fmt.Errorf("embedding model %q: %w", c.Model, err)
	}
	model, err := loadBERT(dir)
	if err != nil {
		return nil, fmt.Errorf("embedding model %q: %w", c.Model, err)
	}
	return model, nil
}

// Fetch downloads what Open would, so that Open needs no network and no write access to cacheDir.
func Fetch(ctx context.Context, log *slog.Logger, model, cacheDir string) error {
	if _, err := locate(ctx, log, model, cacheDir); err != nil {
		return fmt.Errorf("embedding model %q: %w", model, err)
	}
	return nil
}

// normalize scales v to unit length.
func normalize(v []float32) error {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return errors.New("the model returned a vector that is empty, zero or not finite")
	}
	scale := 1 / math.Sqrt(squares)
	for i, x := range v {
		v[i] = float32(float64(x) * scale)
	}
	return nil
}

// truncate returns at most n bytes of s, without splitting a character.
func truncate(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for end := n; end > 0 && end > n-utf8.UTFMax; end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:n]
}
