package dialects

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/hamlet/hamlet/internal/text/outline"
)

const attributeItem = `(?:[.#][\w-]+|[\w-]+=(?:"[^"\n]*"|'[^'\n]*'|[\w%.-]+))`

var (
	headingID = regexp.MustCompile(`(?m)^([ >]*#{1,6} .*?) *\\?\{(?::|/\*)? *(?:\.[\w-]+ +)*#([\pL\pN_.-]+)[^{}\n]*\} *$`)
	// An attribute list follows a link, an image, an icon or a heading, or has a line to itself.
	attributeList = regexp.MustCompile(`(?m)(\]\([^()\n]*\)|[\]:]|^[ >]*|^#{1,6} .*? )\{:? *` +
		attributeItem + `(?:[ ,]+` + attributeItem + `)* *\}`)
	icon         = regexp.MustCompile(`:(?:material|octicons|fontawesome|simple)-[\w-]+:(?:\{[^{}\n]*\})? ?`)
	keys         = regexp.MustCompile(`(^|[\s(])\+\+([a-z0-9-]+(?:\+[a-z0-9-]+)*)\+\+`)
	abbreviation = regexp.MustCompile(`(?m)^\*\[([^\]\n]+)\]:`)
	// These mean nothing without their site.
	siteOnly = regexp.MustCompile(
		`(?m)^\[TOC\]$|^\[\[_?(?i:toc)_?\]\]$|\{%-? *(?:end)?raw *-?%\}|\{\{ *site\.baseurl *\}\}|` +
			`[ \t]*[` + sectionStart + sectionEnd + `][>=]?`,
	)

	wikiLink = regexp.MustCompile(`(!?)\[\[([^\[\]|#\s][^\[\]|#\n]*?)?(?:#([^\[\]|\n]*?))?(?:\\?\|([^\[\]\n]*))?\]\](\(?)`)
	size     = regexp.MustCompile(`^\d+(?:x\d+)?$`)

	// mkdocstrings puts a symbol's documentation here, which only the code has.
	docstring = regexp.MustCompile(`(?m)^::: (\w+(?:\.\w+)+)(?:\n[ \t]+.*)*$`)
	reference = regexp.MustCompile(`(^|[\s(*_])\[([^\[\]]+)\]\[(\w+\.[\w.]+)\]`)

	vaultComment = regexp.MustCompile(`\B%%(?s:.*?)%%\B|(?m)(?:^| )\^[A-Za-z0-9-]{4,}$`)
	highlight    = regexp.MustCompile(`\B==([^\s=](?:[^=\n]*[^\s=])?)==\B`)
	inlineNote   = regexp.MustCompile(`\^\[([^\[\]\n]+ [^\[\]\n]+)\]`)
)

// inline converts what is within lines.
func (c *converter) inline(text string) string {
	if c.site.IsVault() {
		text = vaultComment.ReplaceAllString(text, "")
		text = highlight.ReplaceAllString(text, "<mark>$1</mark>")
		text = inlineNote.ReplaceAllString(text, " ($1)")
	}
	text = siteOnly.ReplaceAllString(icon.ReplaceAllString(text, ""), "")
	text = replace(headingID, text, func(m match) string { return m.groups[1] + " " + c.hide(spanMask, "{#"+m.groups[2]+"}") })
	text = attributeList.ReplaceAllString(text, "$1")
	text = keys.ReplaceAllString(text, "$1<kbd>$2</kbd>")
	text = abbreviation.ReplaceAllString(text, "- $1:")
	text = replace(docstring, text, func(m match) string {
		c.unconverted = append(c.unconverted, "the docstring of "+m.groups[1])
		return "`" + m.groups[1] + "`"
	})
	text = c.withoutSymbolLinks(text)
	return replace(wikiLink, text, c.wikiLink)
}

// withoutSymbolLinks keeps only the text of links such as [the option][config.name], which a site's plugins define.
func (c *converter) withoutSymbolLinks(text string) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		m := reference.FindStringSubmatch(written)
		if len(c.unconverted) > 10*maxReported || strings.Contains(text, "["+m[3]+"]:") {
			return written
		}
		c.unconverted = append(c.unconverted, "the link to "+m[3])
		return m[1] + m[2]
	})
}

// wikiLink shows an embedded note as a link to it.
func (c *converter) wikiLink(m match) string {
	name, heading, label := strings.TrimSpace(m.groups[2]), m.groups[3], m.groups[4]
	address := c.site.Find(c.page, name)
	if isPlainLink := m.groups[5] != ""; isPlainLink || name+heading == "" || name != "" && address == "" && !c.site.IsVault() {
		return m.groups[0]
	}
	if size.MatchString(label) && m.groups[1] != "" {
		label = ""
	}
	label = cmp.Or(label, strings.Trim(path.Base("/"+name)+" > "+strings.ReplaceAll(heading, "#", " > "), "/ >"))
	extension := path.Ext(address)
	switch {
	case name != "" && address == "":
		c.unconverted = append(c.unconverted, m.groups[0]+", which names no file")
		return label
	case m.groups[1] != "" && extension != "" && extension != ".md":
		return "!" + link(cmp.Or(strings.TrimSuffix(path.Base(name), extension), label), address)
	case heading != "" && !strings.HasPrefix(heading, "^"):
		address += "#" + outline.ID(c.unmask(heading[strings.LastIndexByte(heading, '#')+1:]))
	}
	return link(label, cmp.Or(address, "#"))
}
