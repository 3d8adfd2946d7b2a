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
	tableast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Span is a stretch of a text, in bytes.
type Span struct {
	Start, End int
	// InDefinition is set for a link definition.
	InDefinition bool
}

// Dropped returns the stretches of a post that say something and that its rendering leaves out, in order.
// It starts from nothing and crosses off what is shown, so markup that it does not know counts as dropped.
// The address of a working link counts as shown, since a moderator's view spells it out.
func Dropped(post string) (dropped []Span) {
	source := []byte(post)
	document, ok := postParser.Parse(source)
	if !ok {
		return nil
	}
	c := coverage{source: source, shown: make([]bool, len(source)), inDefinition: make([]bool, len(source)), used: map[text.Index]bool{}}
	_ = ast.Walk(document, c.visit) // visit never fails
	for _, definition := range c.definitions {
		c.showDefinition(definition)
	}
	for start := 0; start < len(source); start++ {
		end := start
		for end < len(source) && !c.shown[end] && c.inDefinition[end] == c.inDefinition[start] {
			end++
		}
		if run := post[start:end]; strings.ContainsFunc(run, saysSomething) {
			first := start + len(run) - len(strings.TrimLeftFunc(run, unicode.IsSpace))
			dropped = append(dropped, Span{Start: first, End: first + len(strings.TrimSpace(run)), InDefinition: c.inDefinition[start]})
		}
		start = max(start, end-1)
	}
	return dropped
}

// saysSomething is false for the characters of which markup is made.
func saysSomething(r rune) bool {
	return !unicode.IsSpace(r) && (r >= utf8.RuneSelf || !util.IsPunct(byte(r)))
}

// mostNameChars is how long a post's link labels and unknown languages may be in all, and still be taken for markup.
const mostNameChars = 24

var (
	shortName = regexp.MustCompile(`^[\w+#.-]{1,16}$`)
	number    = regexp.MustCompile(`^\d{1,3}$`)
	// The number of a list's item, and the x of a ticked task, are drawn anew.
	itemMarker = regexp.MustCompile(`^\s*(\d{1,9}[.)]|[-+*])(\s+\[[xX]\])?`)
)

// coverage says of each byte of a source whether a reader gets it.
type coverage struct {
	source              []byte
	shown, inDefinition []bool
	definitions         []*ast.LinkReferenceDefinition
	// used has the address of each definition that a link refers to, and whether a reader sees its label as a link's text.
	used       map[text.Index]bool
	restOfCell text.Segment
	names      []string
}

// isName reports whether a label or a language is too short, along with the post's others, to say anything.
func (c *coverage) isName(word string) bool {
	word = strings.ToLower(word)
	if number.MatchString(word) || slices.Contains(c.names, word) {
		return true
	}
	if !shortName.MatchString(word) || len(strings.Join(c.names, ""))+len(word) > mostNameChars {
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
	case *tableast.TableCell:
		for _, segment := range node.Source() {
			c.restOfCell = segment
		}
	case *ast.RawHTML:
		c.show(node.Value.Indices()...)
	case *ast.AutoLink:
		c.show(node.Label.Indices()...)
	case *ast.HTMLBlock:
		c.showLines(node.Value)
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

func (c *coverage) show(stretches ...text.Index) {
	for _, stretch := range stretches {
		for i := stretch.Start; i < stretch.Stop; i++ {
			c.shown[i] = true
		}
	}
}

func (c *coverage) showLines(lines text.Lines) {
	for _, line := range lines.Segments() {
		c.show(text.NewIndex(line.Start, line.Stop))
	}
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

// showAddress asks the sanitiser, which drops an address that is not safe.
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
	for _, stretch := range slices.Concat(definition.Label.Indices(), definition.Destination.Indices(), definition.Title.Indices()) {
		end = max(end, stretch.Stop)
	}
	restOfLine, _, _ := bytes.Cut(c.source[end:], []byte("\n"))
	for i := definition.Pos(); i < end+len(restOfLine); i++ {
		c.inDefinition[i] = true
	}
}
