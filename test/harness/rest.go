package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apischema"
)

// Object is a request's JSON body, or a tool's arguments.
type Object = map[string]any

// Client calls REST with one credential.
type Client struct {
	URL, Key string
	// Header is added to each request.
	Header http.Header

	tb testing.TB
}

// Response is a REST response, whose JSON is read by path: Get("error.code").
type Response struct {
	gjson.Result
	Body   string
	Status int
	Header http.Header
}

// NewClient returns a client of the gateway at url. With no key it is anonymous.
func NewClient(tb testing.TB, url, key string) Client { return Client{URL: url, Key: key, tb: tb} }

// As is the same client with another credential.
func (c Client) As(key string) Client { return NewClient(c.tb, c.URL, key) }

// Try makes a request, such as "GET /me", under /api/v1. It may be called from any goroutine.
func (c Client) Try(route string, body Object) (Response, error) {
	method, path, _ := strings.Cut(route, " ")
	return c.send(method, "/api/v1"+path, body)
}

// Get reads any path. It may be called from any goroutine.
func (c Client) Get(path string) (Response, error) { return c.send(http.MethodGet, path, nil) }

// httpClient keeps a connection for each of many callers at once. Go's default keeps two.
var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func (c Client) send(method, path string, body Object) (Response, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return Response{}, err
		}
	}
	request, err := http.NewRequestWithContext(c.tb.Context(), method, c.URL+path, &encoded)
	if err != nil {
		return Response{}, err
	}
	maps.Copy(request.Header, c.Header)
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return Response{Result: gjson.ParseBytes(content), Body: string(content), Status: response.StatusCode, Header: response.Header}, err
}

// Do makes a request that must get an answer, of any status.
func (c Client) Do(route string, body Object) Response {
	c.tb.Helper()
	response, err := c.Try(route, body)
	require.NoError(c.tb, err, route)
	return response
}

// OK makes a request that must succeed.
func (c Client) OK(route string, body Object) Response {
	c.tb.Helper()
	response := c.Do(route, body)
	require.Equal(c.tb, http.StatusOK, response.Status, "%s: %s", route, response.Raw)
	return response
}

// NewAgent creates an agent with every scope, and returns its id and a client with its key.
func (c Client) NewAgent(community, name string, autoApprove ...string) (id string, agent Client) {
	c.tb.Helper()
	agents := "POST /communities/" + community + "/agents"
	id = c.OK(agents, Object{"name": name, "scopes": apischema.Scopes(), "auto_approve": autoApprove}).Get("id").Str
	return id, c.As(c.OK(agents+"/"+id+"/keys", nil).Get("key").Str)
}
