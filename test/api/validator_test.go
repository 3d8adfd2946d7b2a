package api_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/require"
)

func init() {
	openapi3filter.RegisterBodyDecoder("application/x-ndjson", decodeLines)
	openapi3filter.RegisterBodyDecoder("image/png", openapi3filter.FileBodyDecoder)
}

func decodeLines(body io.Reader, _ http.Header, _ *openapi3.SchemaRef, _ openapi3filter.EncodingFn) (any, error) {
	var lines []any
	for decoder := json.NewDecoder(body); decoder.More(); {
		var line any
		if err := decoder.Decode(&line); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func fetchDocument(t *testing.T, gateway string) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, gateway+"/openapi.json", nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.Equal(t, "application/json", response.Header.Get("Content-Type"))
	document, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return document
}

// validator is stricter than the document, which leaves room for fields that responses may gain.
type validator struct {
	router  routers.Router
	options *openapi3filter.Options
}

func newValidator(t *testing.T, gateway string) validator {
	t.Helper()
	var served object
	require.NoError(t, json.Unmarshal(fetchDocument(t, gateway), &served))
	forbidOtherFields(served)
	strict, err := json.Marshal(served)
	require.NoError(t, err)
	document, err := openapi3.NewLoader().LoadFromData(strict)
	require.NoError(t, err)
	router, err := gorillamux.NewRouter(document)
	require.NoError(t, err)
	return validator{router, &openapi3filter.Options{
		IncludeResponseStatus:             true,
		RejectWhenRequestBodyNotSpecified: true,
		AuthenticationFunc:                openapi3filter.NoopAuthenticationFunc,
		SchemaValidationOptions: []openapi3.SchemaValidationOption{
			openapi3.EnableFormatValidation(), openapi3.WithJSONSchema2020Cache(&openapi3.JSONSchema2020Cache{}),
		},
	}}
}

func forbidOtherFields(node object) {
	if node["type"] == "object" && node["additionalProperties"] == nil {
		node["additionalProperties"] = false
	}
	for _, child := range node {
		if child, isObject := child.(object); isObject {
			forbidOtherFields(child)
		}
	}
}

func (v validator) route(request *http.Request) (*openapi3filter.RequestValidationInput, error) {
	route, pathParameters, err := v.router.FindRoute(request)
	return &openapi3filter.RequestValidationInput{Request: request, PathParams: pathParameters, Route: route, Options: v.options}, err
}

func (v validator) checkRequest(request *http.Request) error {
	input, err := v.route(request)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateRequest(request.Context(), input)
}

func (v validator) checkResponse(response http.Response, body []byte) error {
	input, err := v.route(response.Request)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(response.Request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: v.options,
		Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
	})
}
