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

// Parse returns false for a text whose markup is too costly. Its caller takes that for plain text.
func (p Parser) Parse(source []byte) (document ast.Node, ok bool) {
	if padsTables(source) || strandsBackticks(source) {
		return nil, false
	}
	// A parser has no other way to stop.
	defer func() {
		if cause := recover(); cause != nil && cause != (tooCostly{}) {
			panic(cause)
		}
	}()
	document = p.parser.Parse(source)
	return document, !repeatsLinks(document, source)
}
