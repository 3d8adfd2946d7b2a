package apischema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apischema"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

var record = (*communityv1.Record)(nil).ProtoReflect().Descriptor()

func TestOneNameCannotStandForTwoSchemas(t *testing.T) {
	t.Parallel()
	var components apischema.Components
	components.Request(record)
	components.Response(record)
	_, err := components.Schemas()
	assert.ErrorContains(t, err, "the schema Record would describe both")
}

func TestARequestGivesOneOfAChoice(t *testing.T) {
	t.Parallel()
	var components apischema.Components
	root := components.Request(record)
	var err error
	root.Defs, err = components.Schemas()
	require.NoError(t, err)
	encoded, err := json.Marshal(root)
	require.NoError(t, err)
	var standalone jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(encoded), "#/components/schemas/", "#/$defs/")), &standalone))
	schema, err := standalone.Resolve(nil)
	require.NoError(t, err)

	const article = `"article": {"title": "Priming", "author_id": "1", "content": "Fill it."`
	for fields, valid := range map[string]bool{
		`"revision": "1"`:                                        false,
		article + `}`:                                            true,
		article + `}, "article_removal": {}`:                     false,
		article + `, "category": "general"}`:                     true,
		article + `, "category": "general", "category_id": "2"}`: false,
	} {
		var value map[string]any
		require.NoError(t, json.Unmarshal([]byte(`{"id": "1", `+fields+`}`), &value))
		assert.Equal(t, valid, schema.Validate(value) == nil, fields)
	}
}
