package markdown

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	extensionast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Span is a byte range of a text.
type Span struct {
	Start, End int
	// InDefinition is set for a link definition.
	InDefinition bool
}

// Dropped returns, in order, the ranges of a post that contain text but do not appear in its rendering.
// A byte counts as dropped unless it is known to be shown, so unknown markup is reported too.
// The address of a working link counts as shown, since a moderator's view spells it out.
func Dropped(post string) (dropped []Span) {
	source := []byte(post)
	document, ok := postParser.Parse(source)
	if !ok {
		return nil
	}
	c := coverage{
		source:       source,
		shown:        make([]bool, len(source)),
		inDefinition: make([]bool, len(source)),
		used:         map[text.Index]bool{},
		footnotes:    renderedFootnotes(document, source),
	}
	_ = ast.Walk(document, c.visit) // visit never fails
	for _, definition := range c.definitions {
		c.showDefinition(definition)
	}
	for start := 0; start < len(source); start++ {
		end := start
		for end < len(source) && !c.shown[end] && c.inDefinition[end] == c.inDefinition[start] {
			end++
		}
		if run := post[start:end]; strings.ContainsFunc(run, isContent) {
			first := start + len(run) - len(strings.TrimLeftFunc(run, unicode.IsSpace))
			dropped = append(dropped, Span{Start: first, End: first + len(strings.TrimSpace(run)), InDefinition: c.inDefinition[start]})
		}
		start = max(start, end-1)
	}
	return dropped
}

// isContent is false for white space and ASCII punctuation, of which markup is made.
func isContent(r rune) bool {
	return !unicode.IsSpace(r) && (r >= utf8.RuneSelf || !util.IsPunct(byte(r)))
}

// maxNameChars limits the total length of a post's link labels and unknown languages. Beyond it, they count as hidden text.
const maxNameChars = 24

var (
	shortName = regexp.MustCompile(`^[\w+#.-]{1,16}$`)
	number    = regexp.MustCompile(`^\d{1,3}$`)
	// The renderer replaces a list item's number and a ticked task's x with its own, so they count as shown.
	itemMarker = regexp.MustCompile(`^\s*(\d{1,9}[.)]|[-+*])(\s+\[[xX]\])?`)
)

// coverage records which bytes of the source a reader sees.
type coverage struct {
	source              []byte
	shown, inDefinition []bool
	definitions         []*ast.LinkReferenceDefinition
	// used has the address of each definition that a link refers to, and whether a reader sees its label as a link's text.
	used       map[text.Index]bool
	restOfCell text.Segment
	names      []string
	footnotes  map[ast.Node]bool
}

// isName reports whether a label or a language is too short to carry a message, and counts it towards maxNameChars.
func (c *coverage) isName(word string) bool {
	word = strings.ToLower(word)
	if number.MatchString(word) || slices.Contains(c.names, word) {
		return true
	}
	if !shortName.MatchString(word) || len(strings.Join(c.names, ""))+len(word) > maxNameChars {
		return false
	}
	c.names = append(c.names, word)
	return true
}

func (c *coverage) isLanguage(word string) bool {
	return lexerNamed()[strings.ToLower(word)] != nil || c.isName(word)
}

func (c *coverage) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.Text:
		c.show(node.Value.Indices()...)
	case *ast.CodeSpan:
		c.showCode(node.Value)
	case *extensionast.TableCell:
		for _, segment := range node.Source() {
			c.restOfCell = segment
		}
	case *ast.RawHTML:
		if raw := node.Value.Value(c.source); !isHarmless(raw) || !comment.MatchString(raw) {
			c.show(node.Value.Indices()...)
		}
	case *extensionast.FootnoteReference:
		c.showLabel(node.Label)
	case *extensionast.FootnoteDefinition:
		if !c.footnotes[node] {
			return ast.WalkSkipChildren, ast.Walk(node, c.visitUnrendered)
		}
		c.showLabel(node.Label)
	case *ast.AutoLink:
		c.show(node.Label.Indices()...)
	case *ast.HTMLBlock:
		c.showHTML(node.Value)
	case *ast.CodeBlock:
		c.showLines(node.Value)
		if language, _ := node.Language(c.source); c.isLanguage(language) && !node.Info.IsOwned() {
			c.show(text.NewIndex(node.Info.Index().Start, node.Info.Index().Start+len(language)))
		}
	case *ast.ListItem:
		c.show(text.NewIndex(node.Pos(), node.Pos()+len(itemMarker.Find(c.source[node.Pos():]))))
	case *ast.Link:
		if c.hasText(node) {
			c.showLink(node.Destination, node.Reference)
		}
	case *ast.Image:
		if node.Parent().Kind() != ast.KindLink {
			c.showLink(node.Destination, node.Reference)
		}
	case *ast.LinkReferenceDefinition:
		c.definitions = append(c.definitions, node)
	}
	return ast.WalkContinue, nil
}

// visitUnrendered finds the definitions within a footnote that is not rendered. They count all the same.
func (c *coverage) visitUnrendered(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering && (c.footnotes[node] || node.Kind() == ast.KindLinkReferenceDefinition) {
		return ast.WalkSkipChildren, ast.Walk(node, c.visit)
	}
	return ast.WalkContinue, nil
}

func (c *coverage) show(spans ...text.Index) {
	for _, span := range spans {
		for i := span.Start; i < span.Stop; i++ {
			c.shown[i] = true
		}
	}
}

func (c *coverage) showLines(lines text.Lines) {
	for _, line := range lines.Segments() {
		c.show(text.NewIndex(line.Start, line.Stop))
	}
}

// showHTML leaves out the comments that the renderer does.
func (c *coverage) showHTML(lines text.Lines) {
	c.showLines(lines)
	if segments := lines.Segments(); len(segments) > 0 && isHarmless(lines.Str(c.source)) {
		start := segments[0].Start
		for _, at := range comment.FindAllIndex(c.source[start:segments[len(segments)-1].Stop], -1) {
			clear(c.shown[start+at[0] : start+at[1]])
		}
	}
}

func (c *coverage) showLabel(label text.SingleLineValue) {
	if !label.IsOwned() && c.isName(string(label.Bytes(c.source))) {
		c.show(label.Index())
	}
}

// renderedFootnotes has the last definition of each label that is referred to.
func renderedFootnotes(document ast.Node, source []byte) map[ast.Node]bool {
	cited, definitions := map[string]bool{}, map[string]ast.Node{}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if reference, ok := node.(*extensionast.FootnoteReference); ok {
			cited[string(reference.Label.Bytes(source))] = true
		}
		if definition, ok := node.(*extensionast.FootnoteDefinition); ok && entering {
			definitions[string(definition.Label.Bytes(source))] = definition
		}
		return ast.WalkContinue, nil
	})
	rendered := map[ast.Node]bool{}
	for label := range cited {
		rendered[definitions[label]] = true
	}
	return rendered
}

// showCode looks for a span in the source if its value is a copy, as it is in a table's cell when it has a pipe.
func (c *coverage) showCode(code text.Value) {
	if !code.IsOwned() {
		c.show(code.Indices()...)
		return
	}
	written := bytes.ReplaceAll(code.Bytes(c.source), []byte("|"), []byte(`\|`))
	if at := bytes.Index(c.source[c.restOfCell.Start:c.restOfCell.Stop], written); at >= 0 {
		start := c.restOfCell.Start + at
		c.restOfCell.Start = start + len(written)
		c.show(text.NewIndex(start, c.restOfCell.Start))
	}
}

func (c *coverage) hasText(link *ast.Link) bool {
	for child := link.FirstChild(); child != nil; child = child.NextSibling() {
		if plain, isText := child.(*ast.Text); !isText || strings.TrimSpace(plain.Value.Value(c.source)) != "" {
			return true
		}
	}
	return false
}

func (c *coverage) showLink(address text.SingleLineValue, reference *ast.ReferenceLink) {
	if reference == nil {
		c.showAddress(address)
		return
	}
	if c.isName(string(reference.Value.Bytes(c.source))) {
		c.show(reference.Value.Indices()...)
	}
	c.used[address.Index()] = c.used[address.Index()] || reference.ReferenceLinkKind != ast.ReferenceLinkKindFull
}

// showAddress marks an address as shown, unless the sanitiser would drop it as unsafe.
func (c *coverage) showAddress(address text.SingleLineValue) {
	link := `<a href="` + template.HTMLEscapeString(address.Value(c.source)) + `">`
	if strings.Contains(sanitiser.Sanitize(link), "href=") {
		c.show(address.Indices()...)
	}
}

func (c *coverage) showDefinition(definition *ast.LinkReferenceDefinition) {
	if labelIsShown, used := c.used[definition.Destination.Index()]; used && !definition.Destination.IsEmpty() {
		c.showAddress(definition.Destination)
		if labelIsShown || c.isName(string(definition.Label.Bytes(c.source))) {
			c.show(definition.Label.Indices()...)
		}
		return
	}
	end := definition.Pos()
	for _, span := range slices.Concat(definition.Label.Indices(), definition.Destination.Indices(), definition.Title.Indices()) {
		end = max(end, span.Stop)
	}
	restOfLine, _, _ := bytes.Cut(c.source[end:], []byte("\n"))
	for i := definition.Pos(); i < end+len(restOfLine); i++ {
		c.inDefinition[i] = true
	}
}
