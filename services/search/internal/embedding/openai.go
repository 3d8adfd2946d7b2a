package embedding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	requestTimeout   = time.Minute
	batchSize        = 32 // The default limit of Hugging Face's Text Embeddings Inference.
	maxResponseBytes = 16 << 20
	maxMessageBytes  = 300

	// The API does not report a model's limit, and some servers reject a longer text. Such a text is halved until it is accepted.
	maxTextBytes = 2000
	minTextBytes = 250
)

// An openAIClient embeds texts on an OpenAI-compatible server.
type openAIClient struct {
	url, model, key string
}

func newOpenAIClient(c Config) (Model, error) {
	endpoint, err := url.Parse(c.URL)
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") {
		// The URL is not quoted, since it may hold a password.
		return nil, errors.New("the embedding server's URL must be like http://localhost:8080/v1")
	}
	if !strings.HasSuffix(endpoint.Path, "/embeddings") {
		endpoint = endpoint.JoinPath("embeddings")
	}
	return &openAIClient{url: endpoint.String(), model: c.Model, key: strings.TrimSpace(c.APIKey)}, nil
}

func (c *openAIClient) Embed(ctx context.Context, texts []string, _ int) ([][]float32, error) {
	inputs := make([]string, len(texts))
	for i, text := range texts {
		inputs[i] = truncate(text, maxTextBytes)
		if text == "" {
			inputs[i] = " " // OpenAI refuses an empty text.
		}
	}
	vectors, err := c.embedInBatches(ctx, inputs, batchSize)
	if err != nil {
		return nil, fmt.Errorf("embedding server: %w", err)
	}
	return vectors, nil
}

func (c *openAIClient) embedInBatches(ctx context.Context, texts []string, size int) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, size) {
		embedded, err := c.embedBatch(ctx, batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, embedded...)
	}
	return vectors, nil
}

// embedBatch retries a refused batch text by text, so that only the texts that are too long get shortened.
func (c *openAIClient) embedBatch(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := c.post(ctx, texts)
	status, refused := errors.AsType[*statusError](err)
	switch {
	case !refused || !status.mayMeanTooLong():
		return vectors, err
	case len(texts) > 1:
		return c.embedInBatches(ctx, texts, 1)
	case len(texts[0]) > minTextBytes:
		return c.embedBatch(ctx, []string{truncate(texts[0], len(texts[0])/2)})
	default:
		return nil, err
	}
}

func (c *openAIClient) post(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := json.Marshal(struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{c.model, texts})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // Without the URL, whose query may hold a key.
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return nil, fmt.Errorf("read the response: %w", err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, &statusError{code: response.StatusCode, message: c.safeMessage(response.StatusCode, body)}
	}
	return decodeVectors(body, len(texts))
}

// safeMessage returns the start of an error's body, without the API key.
func (c *openAIClient) safeMessage(code int, body []byte) string {
	if code == http.StatusUnauthorized || code == http.StatusForbidden {
		return "check the API key" // These bodies may quote a part of the key, which no replacement would find.
	}
	message := strings.TrimSpace(string(body))
	if c.key != "" {
		message = strings.ReplaceAll(message, c.key, "[API key]")
	}
	return strings.ToValidUTF8(truncate(message, maxMessageBytes), "?")
}

func decodeVectors(body []byte, count int) ([][]float32, error) {
	var response struct {
		Data []struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return nil, errors.New("the response is not in OpenAI's format: check that the URL ends in /v1")
	}
	if len(response.Data) != count {
		return nil, fmt.Errorf("got %d vectors for %d texts", len(response.Data), count)
	}
	vectors := make([][]float32, count)
	for _, item := range response.Data {
		if item.Index < 0 || item.Index >= count || vectors[item.Index] != nil {
			return nil, fmt.Errorf("index %d is repeated or out of range", item.Index)
		}
		if len(item.Embedding) != len(response.Data[0].Embedding) {
			return nil, errors.New("the vectors differ in length")
		}
		if err := normalize(item.Embedding); err != nil {
			return nil, err
		}
		vectors[item.Index] = item.Embedding
	}
	return vectors, nil
}

type statusError struct {
	code    int
	message string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("HTTP %d: %s", e.code, e.message)
}

// mayMeanTooLong includes 500, which is llama.cpp's answer to a text that does not fit its batch.
func (e *statusError) mayMeanTooLong() bool {
	switch e.code {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return true
	default:
		return false
	}
}
