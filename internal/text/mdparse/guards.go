package mdparse

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// guards run before goldmark's own parsers. They parse nothing, and panic with tooCostly when a limit is exceeded.
var guards = []parser.Option{
	parser.WithBlockParsers(
		util.Prioritized[parser.BlockParser](nestingGuard{trigger: []byte(">-+*0123456789")}, 0),
		util.Prioritized[parser.BlockParser](nestingGuard{}, 0)),
	parser.WithInlineParsers(util.Prioritized[parser.InlineParser](bracketGuard{}, 0)),
	parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](paragraphGuard{}, 0)),
}

type tooCostly struct{}

// nestingGuard limits lists and quotations, since each line is checked against every block that is open.
type nestingGuard struct {
	parser.BlockParser
	// trigger lists the characters at which the guard runs before other parsers. If empty, it runs when no other parser matches.
	trigger []byte
}

func (g nestingGuard) Trigger() []byte           { return g.trigger }
func (nestingGuard) CanInterruptParagraph() bool { return true }
func (nestingGuard) CanAcceptIndentedLine() bool { return false }

func (nestingGuard) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindBlockquote || node.Kind() == ast.KindListItem {
			depth++
		}
	}
	if depth > MaxNesting {
		panic(tooCostly{})
	}
	return nil, parser.NoChildren
}

// bracketGuard limits brackets within brackets, since what each pair encloses is copied.
type bracketGuard struct{}

type brackets struct {
	block ast.Node
	// open has the offsets of the block's brackets that have yet to close.
	open     []int
	enclosed int
}

var bracketsKey = parser.NewContextKey()

func (bracketGuard) Trigger() []byte { return []byte("![]") }

func (bracketGuard) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	b, _ := pc.ComputeIfAbsent(bracketsKey, func() any { return new(brackets) }).(*brackets)
	if b.block != block {
		b.block = block
		b.open = b.open[:0]
	}
	switch line, at := reader.PeekLine(); {
	case line[0] == '[' || bytes.HasPrefix(line, []byte("![")):
		b.open = append(b.open, at.Start)
	case line[0] == ']' && len(b.open) > 0:
		b.enclosed += at.Start - b.open[len(b.open)-1]
		b.open = b.open[:len(b.open)-1]
	}
	if b.enclosed > MaxNesting*len(reader.Source()) {
		panic(tooCostly{})
	}
	return nil
}

// paragraphGuard limits a paragraph that has both many lines and many brackets, since each bracket is looked up among the lines.
type paragraphGuard struct{}

func (paragraphGuard) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	const limit = 1000
	lines := paragraph.Source()
	if len(lines) > limit && bytes.Count(reader.Source()[lines[0].Start:lines[len(lines)-1].Stop], []byte("]")) > limit {
		panic(tooCostly{})
	}
}
