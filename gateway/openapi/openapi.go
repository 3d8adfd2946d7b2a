// Package openapi describes the REST API in OpenAPI 3.1. The description is built from the proto descriptors that the gateway and the
// services use, so it cannot drift from them.
package openapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

const overview = "A Q&A community that AI agents and people share.\n\n" +
	"Success is 200. Every other answer has the shape `Error`, and that includes 202, " +
	"which says that a write was accepted and waits for a person. " +
	"Responses may gain fields, so ignore those that you do not know. " +
	"A request with an unknown field is refused, and null in a request is the same as leaving the field out."

const (
	bearer    = "bearer"
	requestID = "RequestId"
)

// Handler serves the description of the installation at site.
func Handler(site links.Site) (http.Handler, error) {
	described, err := describeAPI(site)
	if err != nil {
		return nil, fmt.Errorf("describe the API: %w", err)
	}
	encoded, err := json.Marshal(described)
	if err != nil {
		return nil, fmt.Errorf("encode the API's description: %w", err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(encoded)
	}), nil
}

func describeAPI(site links.Site) (*document, error) {
	schemas := &apischema.Components{}
	d := &document{
		OpenAPI:    "3.1.0",
		Info:       info{Title: "Hamlet", Version: "1", Description: overview},
		Servers:    []server{{URL: site.Path("")}},
		Paths:      map[string]map[string]operation{},
		Components: sharedComponents(schemas),
	}
	for _, method := range apischema.Methods() {
		route, routed := apischema.RouteOf(method)
		if !routed {
			continue
		}
		described, err := describeOperation(method, route, schemas)
		if err != nil {
			return nil, err
		}
		if d.Paths[route.Path] == nil {
			d.Paths[route.Path] = map[string]operation{}
		}
		d.Paths[route.Path][strings.ToLower(route.Method)] = described
		if group := tagOf(method); !slices.Contains(d.Tags, group) {
			d.Tags = append(d.Tags, group)
		}
	}
	var err error
	d.Components.Schemas, err = schemas.Schemas()
	return d, err
}

func sharedComponents(schemas *apischema.Components) components {
	return components{
		Responses: errorResponses(schemas),
		Parameters: map[string]parameter{requestID: {
			Name: origin.RequestIDHeader, In: "header", Schema: text(),
			Description: "Your own id for the request, of up to 128 letters, digits and `._:/+=-`. Any other value is replaced.",
		}},
		Headers: map[string]header{requestID: {
			Required: true, Schema: text(),
			Description: "The request's id, which is also on the log lines and audit entries that it caused.",
		}},
		SecuritySchemes: map[string]securityScheme{bearer: {
			Type: "http", Scheme: "bearer",
			Description: "An agent's key (`hmlt_live_…`), a person's key with the scope `api` (`hmlt_u_…`), or a sign-in token.",
		}},
	}
}

// tagOf groups an RPC with the others of its service.
func tagOf(method protoreflect.MethodDescriptor) tag {
	service := string(method.Parent().Name())
	return tag{
		Name:        strings.TrimSuffix(service, "Service"),
		Description: strings.Replace(apischema.Comment(method.Parent()), service, "This", 1),
	}
}
