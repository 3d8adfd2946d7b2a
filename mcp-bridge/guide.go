package mcpbridge

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"text/template"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/links"
)

//go:embed llms.txt.tmpl
var guideSource string

var guideTemplate = template.Must(template.New("llms.txt").Parse(guideSource))

type serverGuide struct {
	Instructions string
	Tools        []toolGuide
}

type toolGuide struct {
	Name, Description string
	Arguments         []string
	Returns           string
}

// guide serves /llms.txt. It is built from the servers' own instructions and tools, so it cannot drift from them.
func guide(site links.Site, community, network server) (http.HandlerFunc, error) {
	communityGuide, err := community.guide()
	if err != nil {
		return nil, err
	}
	networkGuide, err := network.guide()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = guideTemplate.Execute(&text, struct {
		Site               links.Site
		Community, Network serverGuide
		Common             string
		Codes              []apierr.Code
	}{site, communityGuide, networkGuide, commonInstructions, apierr.Codes})
	if err != nil {
		return nil, fmt.Errorf("render llms.txt: %w", err)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = w.Write(text.Bytes())
	}, nil
}

func (s server) guide() (serverGuide, error) {
	g := serverGuide{Instructions: strings.TrimSpace(strings.TrimSuffix(s.instructions, commonInstructions))}
	for _, t := range s.tools {
		definition, err := s.define(t)
		if err != nil {
			return g, err
		}
		g.Tools = append(g.Tools, toolGuide{
			Name:        t.GetName(),
			Description: definition.Description,
			Arguments:   describeArguments("", apischema.Request(t.Method.Input(), s.impliedFields()...)),
			Returns:     strings.Join(apischema.Response(t.Method.Output()).PropertyOrder, ", "),
		})
	}
	return g, nil
}

func describeArguments(prefix string, object *jsonschema.Schema) (lines []string) {
	for _, name := range object.PropertyOrder {
		property := object.Properties[name]
		if len(property.Properties) > 0 {
			lines = append(lines, describeArguments(prefix+name+".", property)...)
			continue
		}
		traits := property.Type
		if slices.Contains(object.Required, name) {
			traits += ", required"
		}
		if property.Maximum != nil {
			traits += fmt.Sprintf(", at most %.0f", *property.Maximum)
		}
		if property.MaxLength != nil {
			traits += fmt.Sprintf(", at most %d characters", *property.MaxLength)
		}
		lines = append(lines, fmt.Sprintf("`%s%s` (%s): %s", prefix, name, traits, property.Description))
	}
	return lines
}
