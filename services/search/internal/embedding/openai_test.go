package embedding

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const apiKey = "sk-very-secret"

func openServer(t *testing.T, path string, handler http.HandlerFunc) Model {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	model, err := Open(t.Context(), discard, Config{Model: "remote", URL: server.URL + path, APIKey: apiKey + "\n"})
	require.NoError(t, err)
	return model
}

// embedLengths answers with the vector (1, length) for each text, last first. It refuses a text that is empty or over the limit.
func embedLengths(t *testing.T, limit int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		assert.Equal(t, "POST /v1/embeddings", r.Method+" "+r.URL.Path)
		assert.Equal(t, "Bearer "+apiKey, r.Header.Get("Authorization"))
		assert.Equal(t, "remote", request.Model)
		assert.LessOrEqual(t, len(request.Input), batchSize)
		var items []string
		for i, text := range slices.Backward(request.Input) {
			if text == "" || len(text) > limit {
				http.Error(w, "bad length", http.StatusBadRequest)
				return
			}
			items = append(items, fmt.Sprintf(`{"index": %d, "embedding": [1, %d]}`, i, len(text)))
		}
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(items, ","))
	}
}

// embeddedLengths returns how many bytes of each text embedLengths was given.
func embeddedLengths(t *testing.T, model Model, texts ...string) (lengths []float32) {
	t.Helper()
	vectors, err := model.Embed(t.Context(), texts, 1)
	require.NoError(t, err)
	for _, v := range vectors {
		assert.InDelta(t, 1, v[0]*v[0]+v[1]*v[1], 1e-6)
		lengths = append(lengths, v[1]/v[0])
	}
	return lengths
}

func TestAServersVectorsComeInOrderAtUnitLength(t *testing.T) {
	var texts []string
	var want []int
	for i := range 2*batchSize + 1 {
		texts = append(texts, strings.Repeat("a", i))
		want = append(want, max(i, 1))
	}
	for _, path := range []string{"/v1", "/v1/", "/v1/embeddings"} {
		model := openServer(t, path, embedLengths(t, maxTextBytes))
		assert.InDeltaSlice(t, want, embeddedLengths(t, model, texts...), 0.01)
		assert.Empty(t, embeddedLengths(t, model))
	}
}

func TestOnlyTextsTooLongForTheServerAreShortened(t *testing.T) {
	texts := []string{strings.Repeat("a", 590), strings.Repeat("密", 5000)}
	roomy := openServer(t, "/v1", embedLengths(t, 1<<20))
	assert.InDeltaSlice(t, []int{590, 1998}, embeddedLengths(t, roomy, texts...), 0.01)
	tight := openServer(t, "/v1", embedLengths(t, 600))
	assert.InDeltaSlice(t, []int{590, 498}, embeddedLengths(t, tight, texts...), 0.01)
}

func TestAFailingServerGetsFewRequestsAndItsErrorsHideTheKey(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		requests   int32
	}{
		{http.StatusUnauthorized, "wrong key sk-very***", "HTTP 401: check the API key", 1},
		{http.StatusTooManyRequests, "slow down, " + apiKey, "HTTP 429: slow down, [API key]", 1},
		{http.StatusInternalServerError, strings.Repeat("x", maxMessageBytes-8) + apiKey, "HTTP 500: xxx", 5},
	} {
		var requests atomic.Int32
		model := openServer(t, "/v1", func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			http.Error(w, c.body, c.status)
		})
		_, err := model.Embed(t.Context(), slices.Repeat([]string{strings.Repeat("a", 9000)}, 100), 1)
		require.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "sk-")
		assert.Equal(t, c.requests, requests.Load())
	}
}

func TestABadResponseIsAnError(t *testing.T) {
	const first = `{"data": [{"index": 0, "embedding": [1]}`
	for body, want := range map[string]string{
		`<html>`:     "not in OpenAI's format",
		first + `]}`: "1 vectors for 2 texts",
		first + `, {"index": 0, "embedding": [1]}]}`:    "repeated or out of range",
		first + `, {"index": 2, "embedding": [1]}]}`:    "repeated or out of range",
		first + `, {"index": 1, "embedding": [1, 2]}]}`: "differ in length",
		first + `, {"index": 1, "embedding": [0]}]}`:    "zero",
	} {
		model := openServer(t, "/v1", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		_, err := model.Embed(t.Context(), []string{"a", "b"}, 1)
		require.ErrorContains(t, err, want)
	}
}

func TestARequestEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model := openServer(t, "/v1?key="+apiKey, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	_, err := model.Embed(ctx, []string{"a"}, 1)
	require.ErrorIs(t, err, context.Canceled)
	assert.NotContains(t, err.Error(), apiKey)
}

func TestOpenRefusesABadURL(t *testing.T) {
	for _, url := range []string{"localhost:8080", "ftp://localhost", "http://", "http://user:" + apiKey + "@local host"} {
		_, err := Open(t.Context(), discard, Config{Model: "remote", URL: url})
		require.ErrorContains(t, err, "must be like")
		assert.NotContains(t, err.Error(), apiKey)
	}
}
