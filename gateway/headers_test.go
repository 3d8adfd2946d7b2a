package gateway_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestStandardHeadersAndMethods(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topics := "/api/v1/communities/acme/topics"
	status := func(method, path, key, body string) int {
		request, err := http.NewRequestWithContext(t.Context(), method, h.URL+path, strings.NewReader(body))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + acme.Owner.Key}, "Idempotency-Key": {key}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	const topic = `{"category": "general", "title": "Title", "content": `
	assert.Equal(t, http.StatusOK, status(http.MethodPost, topics, `"one"`, topic+`"Text."}`))
	assert.Equal(t, http.StatusConflict, status(http.MethodPost, topics, "one", topic+`"Other text."}`))
	assert.Equal(t, http.StatusBadRequest, status(http.MethodPost, topics, "one", topic+`"Text.", "idempotency_key": "two"}`))

	for path, want := range map[string]int{topics: http.StatusOK, topics + "/none": http.StatusNotFound, "/c/acme/": http.StatusOK} {
		assert.Equal(t, want, status(http.MethodHead, path, "", ""), path)
	}
}
