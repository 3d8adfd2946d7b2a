package openapi

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
)

var meanings = map[apierr.Code]string{
	apierr.InvalidRequest:  "The call is malformed, or past a limit. Correct what the message names.",
	apierr.Unauthenticated: "The credential is missing, wrong, expired or revoked.",
	apierr.Forbidden:       "The caller's role or scopes do not allow it.",
	apierr.NotFound:        "It does not exist, or the caller may not see it.",
	apierr.Conflict:        "It clashes with what is there. Read again, then decide.",
	apierr.Locked:          "The topic is locked. Do not retry.",
	apierr.RateLimited:     "Too many calls. Wait as long as it says, then retry.",
	apierr.Internal:        "A fault in Hamlet. Retry once, then report the request id.",
	apierr.ApprovalRequired: "The write was accepted, and waits for a person. " +
		"Do not send it again; `details.status_url` tells its outcome.",
}

// possibleCodes may list too many codes, because only the handler knows whether its write can conflict.
func possibleCodes(request protoreflect.MessageDescriptor, route apischema.Route, rule authz.Rule) (codes []apierr.Code) {
	takes := func(names ...protoreflect.Name) bool {
		return slices.ContainsFunc(names, func(name protoreflect.Name) bool { return request.Fields().ByName(name) != nil })
	}
	for code, possible := range map[apierr.Code]bool{
		apierr.InvalidRequest:   true,
		apierr.Unauthenticated:  true,
		apierr.Forbidden:        true,
		apierr.Internal:         true,
		apierr.NotFound:         len(route.PathFields()) > 0 || takes("token", "invite_token"),
		apierr.Conflict:         !rule.ReadOnly,
		apierr.Locked:           !rule.ReadOnly && takes("topic_id", "post_id"),
		apierr.RateLimited:      true,
		apierr.ApprovalRequired: rule.Gated,
	} {
		if possible {
			codes = append(codes, code)
		}
	}
	return codes
}

// errorResponses has one response for each code, under the code's name.
func errorResponses(schemas *apischema.Components) map[string]response {
	shape := schemas.Define("Error", errorSchema(schemas))
	responses := map[string]response{}
	for code, meaning := range meanings {
		responses[string(code)] = newResponse("`"+string(code)+"`: "+meaning, jsonType, shape)
	}
	responses[string(apierr.RateLimited)].Headers["Retry-After"] = header{
		Description: "How many seconds to wait.", Required: true, Schema: &jsonschema.Schema{Type: "integer"},
	}
	return responses
}

type properties = map[string]*jsonschema.Schema

func errorSchema(schemas *apischema.Components) *jsonschema.Schema {
	code := &jsonschema.Schema{Type: "string", Description: "What to switch on. Each code has a status of its own."}
	for _, known := range slices.Sorted(maps.Keys(meanings)) {
		code.Enum = append(code.Enum, known)
	}
	violation := schemas.Define("Violation", objectWithRequired(properties{
		"path":    {Type: "string", Description: "The field at fault, such as `filters.limit`."},
		"message": text(),
	}))
	facts := schemas.Define("ErrorFacts", &jsonschema.Schema{Type: "object", Properties: properties{
		"retry_after_seconds": {Type: "integer", Description: "With `rate_limited`."},
		"approval_id":         {Type: "string", Format: "uuid", Description: "With `approval_required`."},
		"status_url": {
			Type:        "string",
			Format:      "uri",
			Description: "With `approval_required`: where the requester reads the approval.",
		},
	}})
	return objectWithRequired(properties{"error": objectWithRequired(properties{
		"code":    code,
		"message": {Type: "string", Description: "For a person or a model to read. It may change."},
		"details": {AnyOf: []*jsonschema.Schema{{Type: "array", Items: violation}, facts, {Type: "null"}}},
	})})
}

func objectWithRequired(fields properties) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: fields, Required: slices.Sorted(maps.Keys(fields))}
}
