package openapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func describeOperation(method protoreflect.MethodDescriptor, route apischema.Route, schemas *apischema.Components) (operation, error) {
	rule, err := authz.RuleOf(method)
	if err != nil {
		return operation{}, err
	}
	comment := apischema.Comment(method)
	summary, _, _ := strings.Cut(comment, ". ")
	described := operation{
		ID:          string(method.Name()),
		Tags:        []string{tagOf(method).Name},
		Summary:     strings.TrimSuffix(summary, "."),
		Description: comment + "\n\n" + describeAccess(rule),
		Security:    security(rule),
		Parameters:  pathParameters(method.Input(), route),
		Responses:   map[int]response{http.StatusOK: success(method, schemas)},
	}
	rest := apischema.Request(method.Input(), route.PathFields()...)
	switch {
	case !route.TakesBody():
		described.Parameters = append(described.Parameters, queryParameters("", rest)...)
	case len(rest.Properties) > 0:
		body := schemas.Request(method.Input(), route.PathFields()...)
		described.RequestBody = &requestBody{Required: len(rest.Required) > 0, Content: content{jsonType: {body}}}
	}
	described.Parameters = append(described.Parameters, parameter{Ref: "#/components/parameters/" + requestID})
	for _, code := range possibleCodes(method.Input(), route, rule) {
		described.Responses[code.HTTPStatus()] = response{Ref: "#/components/responses/" + string(code)}
	}
	return described, nil
}

func pathParameters(request protoreflect.MessageDescriptor, route apischema.Route) (parameters []parameter) {
	fields := apischema.Request(request).Properties
	for _, name := range route.PathFields() {
		described := newParameter(string(name), "path", true, fields[string(name)])
		if name == "community" {
			described.Description = "The community's slug."
		}
		parameters = append(parameters, described)
	}
	return parameters
}

// queryParameters flattens nested objects to names such as `filters.limit`.
func queryParameters(prefix string, object *jsonschema.Schema) (parameters []parameter) {
	for _, name := range object.PropertyOrder {
		if field := object.Properties[name]; field.Type == "object" {
			parameters = append(parameters, queryParameters(prefix+name+".", field)...)
		} else {
			parameters = append(parameters, newParameter(prefix+name, "query", slices.Contains(object.Required, name), field))
		}
	}
	return parameters
}

func newParameter(name, in string, required bool, schema *jsonschema.Schema) parameter {
	described := parameter{Name: name, In: in, Description: schema.Description, Required: required, Schema: schema}
	schema.Description = ""
	return described
}

func success(method protoreflect.MethodDescriptor, schemas *apischema.Components) response {
	if method.Input() == (*communityv1.GetAttachmentRequest)(nil).ProtoReflect().Descriptor() {
		return newResponse("The image.", "image/*", &jsonschema.Schema{})
	}
	if method.Input() != (*communityv1.ExportRequest)(nil).ProtoReflect().Descriptor() {
		return newResponse("Success.", jsonType, schemas.Response(method.Output()))
	}
	// The lines are in the form that an import takes, which leaves out what is empty.
	lines := &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{OneOf: []*jsonschema.Schema{
		schemas.Request((*communityv1.ExportStart)(nil).ProtoReflect().Descriptor()),
		schemas.Request((*communityv1.Record)(nil).ProtoReflect().Descriptor()),
		schemas.Request((*communityv1.ExportEnd)(nil).ProtoReflect().Descriptor()),
	}}}
	return newResponse("JSON Lines. Each line is one item of the array that is described here.", "application/x-ndjson", lines)
}
