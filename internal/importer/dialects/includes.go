package dialects

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxIncludeDepth  = 5
	maxIncludedBytes = 1 << 20
)

var (
	// This matches PyMdown's snippets on a line and in a block, and the includes of markdown-include, FastAPI and include-markdown.
	includeLine = regexp.MustCompile(`(?m)-+8<-+[ \t]+["'](.+)["'][ \t]*$|-+8<-+[ \t]*\n((?:.*\n)+?)[ \t]*-+8<-+[ \t]*$|` +
		`\{!>? *([^\s!]+)[^!\n]*!\}|\{\* *(\S+)(?:[^\n]*? ln\[([\d:,]+)\])?[^\n]*\*\}|` +
		`\{%-?\s*include(?:-markdown|_relative)?\s+["']?([^\s"']+)[^%]*%\}`)
	// A name may end in a range of lines, or in the name of a part.
	selection  = regexp.MustCompile(`^(.+?)(?::(\d*:?\d*(?:,\d*:\d*)*)|:([A-Za-z][\w-]*)|#L(\d+(?:-L\d+)?))?$`)
	rawCode    = regexp.MustCompile(`(?s)^\s*\{%-? raw -?%\}\n?(.*?)\s*\{%-? endraw -?%\}\s*$`)
	partMarker = regexp.MustCompile(`-+8<-+ +\[(start|end): *([\w-]+)\]`)
)

func includedNames(m match) []string {
	if m.groups[2] != "" {
		return slices.DeleteFunc(strings.Fields(m.groups[2]), func(name string) bool { return strings.HasPrefix(name, ";") })
	}
	name := cmp.Or(m.groups[1], m.groups[3], m.groups[4], m.groups[6])
	if m.groups[5] != "" {
		name += ":" + m.groups[5]
	}
	return []string{name}
}

// expand leaves an include as it is if a file cannot be read.
func expand(text string, read func(name string) string) string {
	return replace(includeLine, text, func(m match) string {
		if !m.opensLine {
			return m.groups[0]
		}
		var texts []string
		for _, name := range includedNames(m) {
			texts = append(texts, read(name))
		}
		if slices.Contains(texts, "") {
			return m.groups[0]
		}
		return strings.Join(texts, "\n")
	})
}

func (c *converter) includes(file, text string, depth int) string {
	return expand(text, func(name string) string { return c.include(file, name, depth) })
}

func (c *converter) includesInCode(file, code string) string {
	if raw := rawCode.FindStringSubmatch(code); raw != nil {
		return raw[1]
	}
	return expand(code, func(name string) string {
		if path.Ext(name) == ".html" { // The page is showing a template.
			return ""
		}
		_, text, _ := c.read(file, name)
		return text
	})
}

// include returns markdown with its sections marked, any other file as a block of code, and "" on a failure.
func (c *converter) include(file, name string, depth int) string {
	found, text, ok := c.read(file, name)
	switch extension := strings.ToLower(path.Ext(found)); {
	case !ok:
		return ""
	case extension != ".md" && extension != ".mdx" && extension != ".markdown":
		return c.codeBlock("```", strings.TrimPrefix(extension, "."), "", text)
	case depth >= maxIncludeDepth:
		c.unconverted = append(c.unconverted, name+", which is included too deeply")
		return ""
	}
	return c.markSections(found, c.mask(found, text), depth+1)
}

func (c *converter) read(file, name string) (found, text string, ok bool) {
	m := selection.FindStringSubmatch(name)
	err := errors.New("is not named, or would make the page too long")
	if m != nil && c.includedBytes < maxIncludedBytes {
		found, text, err = c.site.Include(file, m[1])
	}
	if err != nil {
		c.unconverted = append(c.unconverted, fmt.Sprintf("%s, which %v", name, err))
		return "", "", false
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if ranges := m[2] + strings.Replace(m[4], "-L", ":", 1); ranges != "" {
		lines = linesIn(lines, ranges)
	}
	text = strings.Join(partNamed(lines, m[3]), "\n")
	if text == "" {
		c.unconverted = append(c.unconverted, name+", which has no such part or is empty")
		return "", "", false
	}
	c.includedBytes += len(text) + 1<<10
	return found, text, true
}

// linesIn takes ranges such as "4:6,9:". They count from 1, and include their ends.
func linesIn(lines []string, ranges string) (selected []string) {
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, hasEnd := strings.Cut(span, ":")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if !hasEnd && strings.Contains(ranges, ",") {
			last = first
		}
		last = min(cmp.Or(last, len(lines)), len(lines))
		selected = append(selected, lines[min(max(first-1, 0), last):last]...)
		if len(selected) >= len(lines) { // Ranges that overlap could otherwise repeat a file without limit.
			break
		}
	}
	return selected
}

// partNamed returns all the lines if the name is "". It drops the lines that mark parts.
func partNamed(lines []string, name string) (part []string) {
	isInside := name == ""
	for _, line := range lines {
		if m := partMarker.FindStringSubmatch(line); m != nil && m[2] == name {
			isInside = m[1] == "start"
		} else if m == nil && isInside {
			part = append(part, line)
		}
	}
	return part
}
