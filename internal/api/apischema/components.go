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

// Generated clients take their types' names from the components, so a clash is
// settled here, once, and not by a rule that could rename the older message.
var renamed = map[protoreflect.FullName]string{
	"hamlet.approvals.v1.Record": "RequesterRecord",
}

// Components collects the named schemas of an OpenAPI document. The zero value is ready for use.
type Components struct {
	schemas map[string]*jsonschema.Schema
	holders map[string]string // what each name stands for
	clashes error
}

// Schemas returns all that has been referred to, by name.
func (c *Components) Schemas() (map[string]*jsonschema.Schema, error) { return c.schemas, c.clashes }

// Request refers to what [Request] describes.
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

// Response refers to what [Response] describes.
func (c *Components) Response(message protoreflect.MessageDescriptor) *jsonschema.Schema {
	return c.refer(message, "in a response", func() *jsonschema.Schema { return response(message, c.Response) })
}

// Define refers to a schema that comes from no message.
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
		c.schemas, c.holders = map[string]*jsonschema.Schema{}, map[string]string{}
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
