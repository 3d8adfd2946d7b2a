package dialects

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/importer/fromhtml"
)

const braces = `\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`

var (
	htmlTag = regexp.MustCompile(`<(/?)([A-Za-z][\w.-]*)((?:\s(?:"[^"]*"|'[^']*'|` + braces + `|[^<>"'{}])*?)?)(/?)>`)

	mdxImport = regexp.MustCompile(
		`(?m)^import[ \t]+(?:(\w+)?(?:,?\s*\{[^{}]*\}|\* as \w+)?\s*from[ \t]+)?['"]([^'"\n]+)['"];?[ \t]*$`)
	mdxExport = regexp.MustCompile(`(?m)^export (?:const|let|function|default)\b.*(?:\n.+|\n\n+[ \t}].*)*`)
	// This matches comments, JSX's way to keep a space, and fragments.
	mdxNothing = regexp.MustCompile(`\{/\* *[^#\s](?s:.*?)\*/\}|\{/\*\n(?s:.*?)\*/\}|\{['"] ['"]\}|</?>`)
	required   = regexp.MustCompile(`^\w+\(['"](.*)['"]\)`)

	notDisplayed = regexp.MustCompile(`display: *['"]?none`)
	// An anchor that names the heading after it.
	namedAnchor = regexp.MustCompile(`(?m)^<a (?:name|id)="([\w.-]+)" */?>(?:</a>)?\s+(#{1,6} [^{\n]*)$`)

	blockConverter = fromhtml.NewForMarkdown()
	// A table of markdown cannot have these in a cell.
	blockInCell = regexp.MustCompile(blockMask + `|(?s:.)<(?:ul|ol|pre|table)\b`)
	tableTag    = regexp.MustCompile(`</?(?:t[rdh]|thead|tbody)\b[^<>]*>`)
)

// Imports lists what a page imports, as it names them.
func Imports(text string) (names []string) {
	for _, m := range mdxImport.FindAllStringSubmatch(text, -1) {
		names = append(names, m[2])
	}
	return names
}

// html converts tags and components. What only looks like one, such as <name> in a command, stays.
func (c *converter) html(file, text string, depth int) string {
	imports := map[string]string{}
	text = replace(mdxImport, text, func(m match) string {
		imports[m.groups[1]] = m.groups[2]
		return ""
	})
	isMDX := len(imports) > 0 || path.Ext(file) == ".mdx" || strings.Contains(text, "<TabItem ")
	if isMDX {
		text = mdxNothing.ReplaceAllString(mdxExport.ReplaceAllString(text, ""), "")
	}
	text = replace(namedAnchor, text, func(m match) string { return m.groups[2] + " {#" + m.groups[1] + "}" })
	return convertElements(htmlTag, text, func(e element) (string, bool) {
		if m := required.FindStringSubmatch(e.attributes["src"]); m != nil {
			e.attributes["src"] = m[1]
		}
		if source := e.attributes["src"]; source != "" && imports[source] != "" {
			e.attributes["src"] = imports[source]
		}
		if isMDX && unicode.IsUpper(rune(e.name[0])) {
			return c.component(file, e, imports, depth), e.isPaired || e.closesItself
		}
		return convertHTML(e)
	})
}

func (c *converter) component(file string, e element, imports map[string]string, depth int) string {
	a := e.attributes
	title := cmp.Or(a["label"], a["title"], a["summary"], a["text"], a["name"], a["path"])
	if a["description"] != "" {
		e.inner, e.isPaired = a["description"]+e.indented("\n\n")+e.inner, true
	}
	switch code := imports[strings.Trim(e.oneLine(), "{}")]; {
	case strings.HasSuffix(imports[e.name], ".md") || strings.HasSuffix(imports[e.name], ".mdx"):
		return e.indented(c.include(file, imports[e.name], depth))
	case e.name == "CodeBlock" && code != "" && e.oneLine() != "":
		return c.include(file, code[strings.LastIndexByte(code, '!')+1:], depth)
	case e.name == "CodeBlock":
		inner := strings.Join(dedent(strings.Split(c.unmask(e.inner), "\n")), "\n")
		inner = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(inner), "{`"), "`}")
		return c.codeBlock("```", a["language"], a["title"], inner)
	case e.name == "TabItem":
		e.opensLine = true
		return e.asSection(titled(cmp.Or(title, a["value"])))
	case e.name == "Admonition" || e.name == "Callout" || e.name == "Aside":
		return e.asSection(callout(cmp.Or(a["type"], "note"), title))
	case cmp.Or(a["to"], a["href"]) != "":
		return e.asLink(title, cmp.Or(a["to"], a["href"]))
	case a["src"] != "":
		return "!" + link(a["alt"], a["src"])
	case e.isPaired:
		return e.asSection(titled(title))
	case e.closesItself && e.name != "TOCInline":
		c.unconverted = append(c.unconverted, "<"+e.name+">")
	}
	return title
}

func convertHTML(e element) (string, bool) {
	a := e.attributes
	switch name := strings.ToLower(e.name); {
	case name == "img" && a["src"] != "":
		return "!" + link(a["alt"], a["src"]), true
	case name == "br" && e.opensLine: // It would start a block of HTML, in which markdown is not read.
		return "", true
	case name == "hr":
		return e.indented("\n\n---\n\n"), e.opensLine
	case name == "source" && a["src"] != "":
		return link(path.Base(a["src"]), a["src"]), true
	case e.isPaired && (a["0"] == "hidden" || a["1"] == "hidden" || notDisplayed.MatchString(a["style"])):
		return "", true
	case !e.isPaired && slices.Contains([]string{"source", "input", "a", "div", "p", "span"}, name) && strings.Contains(e.whole, "="):
		return "", true
	case !e.isPaired && !e.closesItself:
		return "", false
	default:
		return convertPair(name, e)
	}
}

func convertPair(name string, e element) (string, bool) {
	a := e.attributes
	switch name {
	case "script", "style", "svg", "noscript":
		return "", e.opensLine || len(a) > 0 // Otherwise, a sentence is naming the tag.
	case "iframe", "video", "audio":
		if a["src"] == "" {
			return e.oneLine(), true
		}
		return link(cmp.Or(a["title"], a["src"]), a["src"]), true
	case "a":
		if a["href"] == "" || e.oneLine() == "" {
			return e.oneLine(), true
		}
		return link(e.oneLine(), a["href"]), true
	case "h1", "h2", "h3", "h4", "h5", "h6":
		heading := strings.Repeat("#", int(name[1]-'0')) + " " + e.oneLine()
		if a["id"] != "" {
			heading += " {#" + a["id"] + "}"
		}
		return e.indented("\n" + heading + "\n"), true
	case "summary":
		e.inner, name = "", e.oneLine()
		e.opensLine = true
		return e.asSection(titled(name)), true
	case "table", "ul", "ol", "dl", "pre":
		if name == "table" && blockInCell.MatchString(e.whole) {
			e.inner = tableTag.ReplaceAllStringFunc(e.inner, func(tag string) string {
				if tag[1] == '/' {
					return e.indented("\n" + sectionEnd + "\n")
				}
				return e.indented("\n" + titled("") + "\n")
			})
			return e.asSection(titled("")), true
		}
		markdown, err := blockConverter.Convert(e.whole)
		if !e.opensLine && !strings.Contains(e.whole, "\n") {
			return strings.Join(strings.Fields(markdown), " "), err == nil
		}
		return e.indented("\n" + titled("") + "\n" + markdown + "\n" + sectionEnd + "\n"), err == nil
	case "li":
		return "- " + e.oneLine(), true
	case "blockquote":
		return e.asSection(callout("", "")), true
	case "div", "p", "details", "figure", "figcaption", "center", "section", "article", "aside", "header", "footer", "picture", "form":
		return e.asSection(titled("")), true
	case "span", "font", "small", "big", "abbr", "button", "label", "tt", "var", "cite", "nobr":
		return strings.TrimSpace(e.inner), true
	case "b", "strong", "i", "em", "code", "kbd", "sup", "sub", "mark", "ins", "del", "u", "s":
		if strings.TrimSpace(e.inner) == "" {
			return "", true
		}
		return "<" + name + ">" + e.inner + "</" + name + ">", true
	default:
		return "", false
	}
}
