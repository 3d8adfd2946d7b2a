package markdown

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/hamlet/hamlet/internal/api/input"
)

var (
	yamlBlock = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*\n`)
	tomlBlock = regexp.MustCompile(`(?s)\A\+\+\+[ \t]*\n(.*?\n)??\+\+\+[ \t]*\n`)
	// headerLine is how Pelican and MkDocs write a field without fences, and how people mistype one within them.
	headerLine = regexp.MustCompile(`\A[ \t]*([\w-]+)[ \t]*[:=][ \t]*["']?(.*?)["']?[ \t]*\z`)
)

// fields is a page's front matter as text, keyed by lower-case paths such as "build.render". List items share their list's path.
type fields map[string]string

// splitFrontMatter takes off a fenced block of YAML or TOML. It also reads fields that have no such
// block, since one may mark a draft, but leaves them in the body and takes no title from them.
func splitFrontMatter(text string) (f fields, body string, err error) {
	if strings.HasPrefix(text, "---") {
		if match := yamlBlock.FindStringSubmatch(text); match != nil {
			return splitYAML(text, match[1], text[len(match[0]):])
		}
	}
	if match := tomlBlock.FindStringSubmatch(text); match != nil {
		return splitTOML(match[1], text[len(match[0]):])
	}
	return looseFields(strings.TrimPrefix(text, "---\n")), text, nil
}

func splitYAML(text, block, body string) (fields, string, error) {
	var document yaml.Node
	// The line break stands for the opening dashes, so that an error has the file's line number.
	if err := yaml.Unmarshal([]byte("\n"+block), &document); err != nil {
		return looseFields(block), "", fmt.Errorf("its front matter is not valid: %w", err)
	}
	if len(document.Content) == 0 && input.IsBlank(block) {
		return fields{}, body, nil
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return looseFields(block), text, nil // It is prose between two rules.
	}
	f := fields{}
	f.addNode("", document.Content[0])
	return f, body, nil
}

func splitTOML(block, body string) (fields, string, error) {
	var table map[string]any
	if err := toml.Unmarshal([]byte("\n"+block), &table); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return looseFields(block), "", fmt.Errorf("its front matter is not valid: %w", err)
	}
	f := fields{}
	f.addValue("", table)
	return f, body, nil
}

// looseFields reads a JSON object, as Hugo does, or else the header lines with which a text starts.
func looseFields(text string) fields {
	f := fields{}
	var object map[string]any
	if strings.HasPrefix(text, "{") && json.NewDecoder(strings.NewReader(text)).Decode(&object) == nil {
		f.addValue("", object)
	}
	for line := range strings.SplitSeq(text, "\n") {
		match := headerLine.FindStringSubmatch(line)
		if match == nil {
			break
		}
		f[fieldPath("", match[1])] = match[2]
	}
	delete(f, "title")
	return f
}

// addNode keeps a scalar as it was typed, so that the title 1.10 does not become 1.1.
func (f fields) addNode(path string, node *yaml.Node) {
	if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
		node = node.Alias
	}
	switch {
	case node.Kind == yaml.MappingNode:
		for pairs := node.Content; len(pairs) > 1; pairs = pairs[2:] {
			f.addNode(fieldPath(path, pairs[0].Value), pairs[1])
		}
	case node.Kind == yaml.SequenceNode && path != "title":
		for _, item := range node.Content {
			f.addNode(path, item)
		}
	case node.Kind == yaml.ScalarNode && node.ShortTag() != "!!null":
		f[path] = node.Value
	}
}

func (f fields) addValue(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, item := range value {
			f.addValue(fieldPath(path, name), item)
		}
	case []any:
		for _, item := range value {
			f.addValue(path, item)
		}
	case time.Time:
		f[path] = value.Format(time.RFC3339)
	default:
		f[path] = fmt.Sprint(value)
	}
}

// fieldPath appends a name to a path, without its separators, so that publishDate, publish_date and publish-date are one field.
func fieldPath(path, name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", ""), "-", "")
	return strings.TrimPrefix(path+"."+name, ".")
}
