// Package relink changes the addresses in markdown, and nothing else of it.
package relink

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"github.com/hamlet/hamlet/internal/text/mdparse"
)

var (
	markdownParser = mdparse.New(parser.WithExtensions(mdparse.Extensions...))
	parentheses    = strings.NewReplacer("(", "%28", ")", "%29")
)

type link struct {
	at              text.Index
	address         string
	isImage, isBare bool
}

// Rewrite gives each link and image the address that change returns, unless that is "".
func Rewrite(markdown string, change func(address string, isImage bool) string) string {
	var rewritten strings.Builder
	var copied int
	for _, l := range linksOf([]byte(markdown)) {
		address := parentheses.Replace(change(l.address, l.isImage))
		if address == "" {
			continue
		}
		if l.isBare { // Only a whole URL is a link by itself.
			address = "[" + markdown[l.at.Start:l.at.Stop] + "](" + address + ")"
			if strings.HasSuffix(markdown[:l.at.Start], "<") && strings.HasPrefix(markdown[l.at.Stop:], ">") {
				l.at = text.NewIndex(l.at.Start-1, l.at.Stop+1)
			}
		}
		rewritten.WriteString(markdown[copied:l.at.Start] + address)
		copied = l.at.Stop
	}
	return rewritten.String() + markdown[copied:]
}

// linksOf is in source order. Links that share a definition count as one, since that has their address.
func linksOf(source []byte) []link {
	document, ok := markdownParser.Parse(source)
	if !ok {
		return nil
	}
	found := map[int]link{}
	add := func(address text.SingleLineValue, l link) {
		if !address.IsOwned() && !address.IsEmpty() {
			l.at, l.address = address.Index(), address.Value(source)
			found[l.at.Start] = l
		}
	}
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Link:
			add(node.Destination, link{})
		case *ast.Image:
			add(node.Destination, link{isImage: true})
		case *ast.LinkReferenceDefinition:
			add(node.Destination, found[node.Destination.Index().Start])
		case *ast.AutoLink:
			add(node.Label, link{isBare: true})
		}
		return ast.WalkContinue, nil
	})
	return slices.SortedFunc(maps.Values(found), func(x, y link) int { return cmp.Compare(x.at.Start, y.at.Start) })
}
