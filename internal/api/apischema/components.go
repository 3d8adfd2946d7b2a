package apischema

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/jsonwire"
)

// renamed resolves clashes between schema names. Generated clients name their types after the schemas,
// so each clash is resolved by hand: an automatic rule could rename the older message.
var renamed = map[protoreflect.FullName]string{
	"hamlet.approvals.v1.Record": "RequesterRecord",
}

// Components collects the named schemas of an OpenAPI document. The zero value is ready for use.
type Components struct {
	schemas map[string]*jsonschema.Schema
	holders map[string]string // the message that each name belongs to
	clashes error
}

// Schemas returns every referenced schema by name, and an error if two names clash.
func (c *Components) Schemas() (map[string]*jsonschema.Schema, error) { return c.schemas, c.clashes }

// Request returns a $ref to the schema that [Request] describes.
func (c *Components) Request(message protoreflect.MessageDescriptor, hidden ...protoreflect.Name) *jsonschema.Schema {
	return c.refer(message, "in a request", func() *jsonschema.Schema {
		schema := request(message, hidden, func(nested protoreflect.MessageDescriptor) *jsonschema.Schema { return c.Request(nested) })
		for _, field := range jsonwire.Fields(message, hidden...) {
			explain(schema.Properties[string(field.Name())], rulesOf(field))
		}
		schema.AllOf = choices(message)
		return schema
	})
}

// Response returns a $ref to the schema that [Response] describes.
func (c *Components) Response(message protoreflect.MessageDescriptor) *jsonschema.Schema {
	return c.refer(message, "in a response", func() *jsonschema.Schema { return response(message, c.Response) })
}

// Define registers a schema that has no proto message, and returns a $ref to it.
func (c *Components) Define(name string, schema *jsonschema.Schema) *jsonschema.Schema {
	return c.name(name, "a schema of no message", func() *jsonschema.Schema { return schema })
}

func (c *Components) refer(message protoreflect.MessageDescriptor, use string, build func() *jsonschema.Schema) *jsonschema.Schema {
	local := strings.TrimPrefix(string(message.FullName()), string(message.ParentFile().Package()))
	name := cmp.Or(renamed[message.FullName()], strings.ReplaceAll(local, ".", ""))
	return c.name(name, fmt.Sprint(message.FullName(), " ", use), func() *jsonschema.Schema {
		schema := build()
		schema.Description = Comment(message)
		return schema
	})
}

func (c *Components) name(name, holder string, build func() *jsonschema.Schema) *jsonschema.Schema {
	if c.schemas == nil {
		c.schemas = map[string]*jsonschema.Schema{}
		c.holders = map[string]string{}
	}
	switch earlier, taken := c.holders[name]; {
	case !taken:
		c.holders[name] = holder
		c.schemas[name] = build()
	case earlier != holder:
		c.clashes = errors.Join(c.clashes, fmt.Errorf("the schema %s would describe both %s and %s", name, earlier, holder))
	}
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}
