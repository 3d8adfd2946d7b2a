// Package mdparse parses markdown at a cost in proportion to its length. Whatever reads users' markdown goes through it.
package mdparse

import (
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// MaxNesting is how deep lists, quotations and brackets may go.
const MaxNesting = 12

// Parser is safe for concurrent use.
type Parser struct{ parser parser.Parser }

// New returns a CommonMark parser with these options.
func New(options ...parser.Option) Parser {
	return Parser{parser.New(slices.Concat(options, guards)...)}
}

// Parse returns false if the markup is too costly to parse. The caller should then treat the source as plain text.
func (p Parser) Parse(source []byte) (document ast.Node, ok bool) {
	if hasOversizedTables(source) || hasManyEscapedBackticks(source) {
		return nil, false
	}
	// The guards panic, because goldmark has no other way to abort a parse.
	defer func() {
		if cause := recover(); cause != nil && cause != (tooCostly{}) {
			panic(cause)
		}
	}()
	document = p.parser.Parse(source)
	return document, !hasOversizedLinks(document, source)
}
