package openapi

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hamlet/hamlet/internal/auth/origin"
)

// These are the parts of OpenAPI that Hamlet uses, under the specification's names.

type document struct {
	OpenAPI    string                          `json:"openapi"`
	Info       info                            `json:"info"`
	Servers    []server                        `json:"servers"`
	Tags       []tag                           `json:"tags"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components components                      `json:"components"`
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

type server struct {
	URL string `json:"url"`
}

type tag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type components struct {
	Schemas         map[string]*jsonschema.Schema `json:"schemas"`
	Responses       map[string]response           `json:"responses"`
	Parameters      map[string]parameter          `json:"parameters"`
	Headers         map[string]header             `json:"headers"`
	SecuritySchemes map[string]securityScheme     `json:"securitySchemes"`
}

type securityScheme struct {
	Type        string `json:"type"`
	Scheme      string `json:"scheme"`
	Description string `json:"description"`
}

type operation struct {
	ID          string                `json:"operationId"`
	Tags        []string              `json:"tags"`
	Summary     string                `json:"summary"`
	Description string                `json:"description"`
	Security    []map[string][]string `json:"security"`
	Parameters  []parameter           `json:"parameters"`
	RequestBody *requestBody          `json:"requestBody,omitempty"`
	Responses   map[int]response      `json:"responses"`
}

type parameter struct {
	Ref         string             `json:"$ref,omitempty"`
	Name        string             `json:"name,omitempty"`
	In          string             `json:"in,omitempty"`
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required,omitempty"`
	Schema      *jsonschema.Schema `json:"schema,omitempty"`
}

type requestBody struct {
	Required bool    `json:"required"`
	Content  content `json:"content"`
}

type response struct {
	Ref         string            `json:"$ref,omitempty"`
	Description string            `json:"description,omitempty"`
	Headers     map[string]header `json:"headers,omitempty"`
	Content     content           `json:"content,omitempty"`
}

type header struct {
	Ref         string             `json:"$ref,omitempty"`
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required,omitempty"`
	Schema      *jsonschema.Schema `json:"schema,omitempty"`
}

// content is keyed by media type.
type content map[string]media

type media struct {
	Schema *jsonschema.Schema `json:"schema"`
}

const jsonType = "application/json"

func newResponse(description, mediaType string, body *jsonschema.Schema) response {
	return response{
		Description: description,
		Headers:     map[string]header{origin.RequestIDHeader: {Ref: "#/components/headers/" + requestID}},
		Content:     content{mediaType: {body}},
	}
}

func text() *jsonschema.Schema { return &jsonschema.Schema{Type: "string"} }
