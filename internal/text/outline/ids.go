package outline

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/hamlet/hamlet/internal/text/mdparse"
)

// NewParser returns a parser that gives headings their ids: the one in a closing {#id}, or else the one that GitHub would give.
func NewParser(extensions ...parser.Extension) mdparse.Parser {
	return mdparse.New(parser.WithExtensions(extensions...),
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](givenID{}, 100)),
		parser.WithASTTransformers(util.Prioritized[parser.ASTTransformer](headingIDs{}, 0)))
}

// givenID reads only an id. goldmark's attributes would also take the braces of "GET /users/{id}".
type givenID struct{}

var closingID = regexp.MustCompile(`^\{#([\pL\pN_.-]{1,100})\}[ \t]*\n?$`)

func (givenID) Trigger() []byte { return []byte("{") }

func (givenID) Parse(block ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	if block.Kind() != ast.KindHeading || !closingID.Match(line) {
		return nil
	}
	block.SetAttribute("id", text.NewMultiLineValueFromString(string(closingID.FindSubmatch(line)[1]), text.IdentityDecoder))
	reader.Advance(len(line))
	return ast.NewText(text.NewSingleLineValueFromString("", text.IdentityDecoder))
}

type headingIDs struct{}

func (headingIDs) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	uses := map[string]int{}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		heading, ok := node.(*ast.Heading)
		if !ok || !entering {
			return ast.WalkContinue, nil
		}
		if _, isGiven := heading.Attribute("id"); !isGiven {
			id := ID(Text(heading, reader.Source()))
			if uses[id]++; uses[id] > 1 {
				id += "-" + strconv.Itoa(uses[id]-1)
			}
			heading.SetAttribute("id", text.NewMultiLineValueFromString(id, text.IdentityDecoder))
		}
		return ast.WalkSkipChildren, nil
	})
}

// ID is GitHub's id for the first heading that has this text.
func ID(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, strings.TrimSpace(heading))
}

// Text is a heading as a reader sees it, without markup or images such as badges.
func Text(heading *ast.Heading, source []byte) string {
	var shown strings.Builder
	_ = ast.Walk(heading, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.CodeSpan:
			shown.WriteString(node.Value.Value(source))
		case *ast.AutoLink:
			shown.WriteString(node.Label.Value(source))
		case *ast.Text:
			shown.WriteString(node.Value.Value(source))
			if node.SoftLineBreak() || node.HardLineBreak() {
				shown.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return shown.String()
}
