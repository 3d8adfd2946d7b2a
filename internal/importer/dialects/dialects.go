// Package dialects converts the markdown of MkDocs, Docusaurus, Hugo, Obsidian and GitHub to plain markdown.
//
// Code is masked first, so that no later step changes it. Whatever has an opening and a closing mark then becomes
// a section between two marker lines, and one step turns all sections into quotations or plain blocks.
package dialects

import (
	"regexp"
	"slices"
	"strings"
)

// Site is what a page can refer to. Pages and files are named by their paths in it.
type Site interface {
	// Include returns a file that a page names.
	Include(page, name string) (path, text string, err error)
	// Find returns the address, relative to a page, of the page or file with this name in any folder, or "".
	Find(page, name string) string
	// Param returns a value from Hugo's front matter or configuration, or "".
	Param(page, name string) string
	// IsVault is true for Obsidian, some of whose marks are plain text anywhere else.
	IsVault() bool
}

type converter struct {
	site Site
	page string
	// masked has the code that the placeholders stand for.
	masked []string
	// includedBytes counts against maxIncludedBytes.
	includedBytes int
	unconverted   []string
}

// Convert also describes each thing that it could not convert.
func Convert(site Site, page, text string) (markdown string, unconverted []string) {
	c := &converter{site: site, page: page}
	masked := c.mask(page, text)
	converted := c.inline(strings.Join(blocks(strings.Split(c.markSections(page, masked, 0), "\n"), 0), "\n"))
	if converted != masked {
		converted = blankLines.ReplaceAllString(converted, "\n\n")
	}
	c.unconverted = append(c.unconverted, leftover.FindAllString(converted, maxReported)...)
	markdown = c.unmask(converted)
	c.unconverted = append(c.unconverted, leftoverShortcode.FindAllString(markdown, maxReported)...)
	for i, description := range c.unconverted {
		c.unconverted[i] = strings.Join(strings.Fields(c.unmask(description)), " ")
	}
	return escapedShortcode.Replace(markdown), slices.Compact(c.unconverted)
}

const maxReported = 20

var (
	blankLines = regexp.MustCompile(`\n(?:[ \t]*\n){2,}`)
	leftover   = regexp.MustCompile(`(?m)(?:\{%|\{\{ *(?:site|page)\.|\{frontMatter\.|` +
		`^[ *-]*(?::{3,}|!!!|\?\?\?) *\w|^ *(?:--8<--|\{[*!]))[^\n]{0,60}`)
	leftoverShortcode = regexp.MustCompile(`\{\{[<%] *\w[^\n}]{0,60}`)
)

// markSections takes a masked file, which is the page or one that it includes at some depth.
func (c *converter) markSections(file, text string, depth int) string {
	text = markFences(text)
	text = c.shortcodes(file, text, depth)
	text = c.html(file, text, depth)
	return c.includes(file, text, depth)
}

// match is a match of a regular expression, and its place.
type match struct {
	groups     []string
	start, end int
	// indent is what a further line needs to stay in the same list item or quotation.
	indent string
	// opensLine is true if only that, or a list's marker, precedes it.
	opensLine bool
}

var (
	linePrefix = regexp.MustCompile(`^(?:[ \t>]|[-+*] |\d{1,9}[.)] ){0,80}`)
	listMarker = regexp.MustCompile(`[^ \t>]`)
)

func matches(pattern *regexp.Regexp, text string) (found []match) {
	var lineStart, scanned int
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if lineBreak := strings.LastIndexByte(text[scanned:at[0]], '\n'); lineBreak >= 0 {
			lineStart = scanned + lineBreak + 1
		}
		scanned = at[0]
		prefix := linePrefix.FindString(text[lineStart:at[0]])
		m := match{start: at[0], end: at[1], indent: listMarker.ReplaceAllString(prefix, " "), opensLine: lineStart+len(prefix) == at[0]}
		for ; len(at) > 0; at = at[2:] {
			m.groups = append(m.groups, text[max(at[0], 0):max(at[1], 0)])
		}
		found = append(found, m)
	}
	return found
}

// replace indents each further line of a replacement like the line that it is in.
func replace(pattern *regexp.Regexp, text string, with func(match) string) string {
	var replaced strings.Builder
	var copied int
	for _, m := range matches(pattern, text) {
		if replacement := with(m); replacement != m.groups[0] {
			replaced.WriteString(text[copied:m.start] + m.indented(replacement))
			copied = m.end
		}
	}
	return replaced.String() + text[copied:]
}

func (m match) indented(text string) string { return strings.ReplaceAll(text, "\n", "\n"+m.indent) }
