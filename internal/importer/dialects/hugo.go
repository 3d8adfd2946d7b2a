package dialects

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	shortcode = regexp.MustCompile(`\{\{[<%]\s*(/?)\s*([\w.-][\w/.-]*?)(\s(?s:.*?))??(/?)\s*[>%]\}\}`)
	// This is how a page shows a shortcode itself.
	escapedShortcode = strings.NewReplacer("{{</*", "{{<", "*/>}}", ">}}", "{{%/*", "{{%", "*/%}}", "%}}")

	calloutNames = []string{"note", "tip", "info", "important", "warning", "caution", "danger"}
)

// hugoValues converts the shortcodes that stand for a value or a fence. Hugo reads them in code too.
func (c *converter) hugoValues(text string) string {
	return replace(shortcode, text, func(m match) string {
		a := attributesOf(m.groups[3])
		switch m.groups[2] {
		case "param":
			return cmp.Or(c.site.Param(c.page, a["0"]), m.groups[0])
		case "ref", "relref":
			address := cmp.Or(a["0"], a["path"])
			name, _, _ := strings.Cut(address, "#")
			return cmp.Or(c.site.Find(c.page, name), name) + address[len(name):]
		case "highlight":
			if m.opensLine {
				return "```" + a["0"]
			}
		}
		return m.groups[0]
	})
}

// shortcodes converts those of Hugo and of its common themes. Of any other that encloses text, the text is kept.
func (c *converter) shortcodes(file, text string, depth int) string {
	return convertElements(shortcode, text, func(e element) (string, bool) {
		a := e.attributes
		title := cmp.Or(a["title"], a["header"], a["name"], a["summary"], a["tabname"])
		switch name := strings.ToLower(e.name); {
		case name == "figure" || name == "img" || name == "image":
			return "!" + link(cmp.Or(a["caption"], a["alt"], title), cmp.Or(a["src"], a["0"])), true
		case name == "youtube":
			return link(cmp.Or(title, "Video"), "https://www.youtube.com/watch?v="+cmp.Or(a["id"], a["0"])), true
		case slices.Contains([]string{"include", "readfile", "code_sample", "codenew"}, name):
			included := c.include(file, cmp.Or(a["file"], a["0"]), depth)
			return e.indented(included), included != ""
		case name == "comment" || name == "toc":
			return "", true
		case cmp.Or(a["href"], a["link"], a["url"]) != "":
			return e.asLink(cmp.Or(title, a["text"]), cmp.Or(a["href"], a["link"], a["url"])), true
		case !e.isPaired:
			return a["text"], a["text"] != ""
		case name == "mermaid":
			return c.codeBlock("```", name, "", strings.Trim(c.unmask(e.inner), "\n")), true
		case slices.Contains(calloutNames, name):
			return e.asSection(callout(name, title)), true
		case slices.Contains([]string{"alert", "callout", "hint", "notice", "admonition", "pageinfo"}, name):
			kind := cmp.Or(a["type"], a["color"], a["style"], a["0"])
			if !slices.Contains(calloutNames, kind) {
				kind = "note"
			}
			return e.asSection(callout(kind, title)), true
		case name == "tab" && cmp.Or(a["lang"], a["codelang"]) != "" && !strings.Contains(e.inner, blockMask):
			e.inner = c.codeBlock("```", cmp.Or(a["lang"], a["codelang"]), "", strings.Trim(c.unmask(e.inner), "\n"))
		}
		if strings.EqualFold(e.name, "tabs") {
			return e.asSection(titled("")), true
		}
		return e.asSection(titled(cmp.Or(title, a["0"]))), true
	})
}
