package dialects

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	languages "golang.org/x/text/language"
)

// maxDepth is as far as sections are converted within sections. Deeper ones keep only their text.
const maxDepth = 10

// A section's first line has sectionStart, one of these, and its title.
const (
	quoted = ">"
	plain  = "="
)

func callout(kind, title string) string {
	name := cases.Title(languages.English).String(kind)
	if title = strings.TrimSpace(title); title != "" && name != "" && !strings.EqualFold(title, name) {
		name += ": " + title
	}
	return sectionStart + quoted + cmp.Or(name, title)
}

func titled(title string) string {
	return sectionStart + plain + strings.Join(strings.Fields(title), " ")
}

// opening is the first line of a section of any kind that a dialect names.
func opening(kind, title string) string {
	switch kind {
	case "tab", "tabs", "details", "caption", "html", "define", "code-group":
		return titled(title)
	case "admonition":
		return callout("", title)
	default:
		return callout(kind, title)
	}
}

var (
	// These are Docusaurus's :::tip[Title], and PyMdown's /// tip | Title.
	fenceStart = regexp.MustCompile(`^(?::{3,}|/{3,}) ?([A-Za-z][\w-]*)(?:\[(.*)\]|\{.*\}| *\| *(.*)| +(.*?))?(?:\{.*\})? *$`)
	fenceEnd   = regexp.MustCompile(`^(?::{3,}|/{3,}) *$`)
)

// markFences marks the sections that are fenced by colons or slashes. A callout that is never closed runs to the end.
func markFences(text string) string {
	lines := strings.Split(text, "\n")
	var open []int
	for i, line := range lines {
		indent, rest := splitIndent(line)
		if fenceStart.MatchString(rest) {
			open = append(open, i)
		} else if last := len(open) - 1; last >= 0 && fenceEnd.MatchString(rest) {
			lines[open[last]], lines[i] = fenceOpening(lines[open[last]]), indent+sectionEnd
			open = open[:last]
		}
	}
	for _, i := range open {
		if _, rest := splitIndent(lines[i]); slices.Contains(calloutNames, fenceStart.FindStringSubmatch(rest)[1]) {
			lines[i] = fenceOpening(lines[i])
		}
	}
	return strings.Join(lines, "\n")
}

func fenceOpening(line string) string {
	indent, rest := splitIndent(line)
	m := fenceStart.FindStringSubmatch(rest)
	return indent + opening(m[1], cmp.Or(m[2]+m[3]+m[4], attributesOf(strings.NewReplacer("{", " ", "}", " ").Replace(rest))["title"]))
}

var (
	// These are MkDocs's callouts, tabs and definitions, whose bodies are indented.
	indentedCallout = regexp.MustCompile(`^(?:!!!|\?\?\?\+?) *([\w-]*)(?:(?: +[\w-]+)* +["'](.*)["']| +(.+?))??(?: inline(?: end)?)? *$`)
	indentedTab     = regexp.MustCompile(`^===[+!]* +"(.*)" *$`)
	definition      = regexp.MustCompile(`^: {3}`)
	// This is the first line of GitHub's alerts and Obsidian's callouts.
	alert = regexp.MustCompile(`^\[!([\w-]+)(?:\|[^\]]*)?\][+-]?(.*)$`)
)

// blocks converts sections, and the blocks that are indented or quoted.
func blocks(lines []string, depth int) (converted []string) {
	for len(lines) > 0 && depth < maxDepth {
		indent, rest := splitIndent(lines[0])
		first, body, length := "", lines[1:], 1
		switch {
		case strings.HasPrefix(rest, sectionStart):
			body = body[:sectionLength(body)]
			first, length = rest, min(len(body)+2, len(lines))
		case strings.HasPrefix(rest, ">"):
			length = leading(lines, func(line string) bool { return strings.HasPrefix(line, indent+">") || line == lines[0] })
			converted, lines = append(converted, quotation(lines[:length], indent, depth)...), lines[length:]
			continue
		default:
			if first = indentedOpening(rest); first == "" {
				converted, lines = append(converted, lines[0]), lines[1:]
				continue
			}
			body = body[:leading(body, func(line string) bool {
				own, text := splitIndent(line)
				return text == "" || len(own) > len(indent)
			})]
			length += len(body)
			if definition.MatchString(rest) {
				body = slices.Concat([]string{indent + " " + rest[1:]}, body)
			}
		}
		if last := len(converted) - 1; last >= 0 && linePrefix.FindString(converted[last]) != converted[last] {
			converted = append(converted, "")
		}
		converted, lines = append(converted, section(first, blocks(dedent(body), depth+1), indent)...), lines[length:]
	}
	return append(converted, lines...)
}

func indentedOpening(line string) string {
	if m := indentedCallout.FindStringSubmatch(line); m != nil && m[1]+m[2] != "" {
		return callout(m[1], m[2]+m[3])
	}
	if m := indentedTab.FindStringSubmatch(line); m != nil {
		return titled(m[1])
	}
	if definition.MatchString(line) {
		return titled("")
	}
	return ""
}

func sectionLength(lines []string) int {
	var open int
	return leading(lines, func(line string) bool {
		if _, rest := splitIndent(line); strings.HasPrefix(rest, sectionStart) {
			open++
		} else if strings.HasPrefix(rest, sectionEnd) {
			open--
		}
		return open >= 0
	})
}

func section(first string, body []string, indent string) (lines []string) {
	first = strings.TrimPrefix(first, sectionStart)
	if strings.HasPrefix(first, quoted) {
		indent += "> "
	}
	for _, line := range withTitle(first[1:], body) {
		if last := len(lines) - 1; strings.TrimSpace(line) != "" {
			lines = append(lines, indent+line)
		} else if blank := strings.TrimRight(indent, " "); last >= 0 && lines[last] != blank {
			lines = append(lines, blank)
		}
	}
	if last := len(lines) - 1; last >= 0 && lines[last] == strings.TrimRight(indent, " ") {
		lines = lines[:last]
	}
	return append(lines, "")
}

func withTitle(title string, body []string) []string {
	title = strings.NewReplacer("**", "", "__", "").Replace(strings.TrimSpace(icon.ReplaceAllString(title, "")))
	if title == "" {
		return body
	}
	return slices.Concat([]string{"**" + title + "**", ""}, body)
}

// quotation returns the lines as they are, unless there is something to convert in them.
func quotation(lines []string, indent string, depth int) []string {
	inner := make([]string, len(lines))
	for i, line := range lines {
		_, after, _ := strings.Cut(line, ">")
		inner[i] = strings.TrimPrefix(after, " ")
	}
	if m := alert.FindStringSubmatch(strings.TrimSpace(inner[0])); m != nil {
		return section(callout(m[1], m[2]), blocks(inner[1:], depth+1), indent)
	}
	if converted := blocks(inner, depth+1); !slices.Equal(converted, inner) {
		return section(callout("", ""), converted, indent)
	}
	return lines
}

// splitIndent counts a tab as four spaces.
func splitIndent(line string) (indent, rest string) {
	rest = strings.TrimLeft(line, " \t")
	return strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "    "), rest
}

// dedent takes off the indent of the first line that has text.
func dedent(lines []string) []string {
	dedented, width := make([]string, len(lines)), -1
	for i, line := range lines {
		if indent, rest := splitIndent(line); rest != "" {
			if width < 0 {
				width = len(indent)
			}
			dedented[i] = indent[min(width, len(indent)):] + rest
		}
	}
	return dedented
}

// leading counts the lines at the start for which a function holds.
func leading(lines []string, holds func(string) bool) int {
	if i := slices.IndexFunc(lines, func(line string) bool { return !holds(line) }); i >= 0 {
		return i
	}
	return len(lines)
}
