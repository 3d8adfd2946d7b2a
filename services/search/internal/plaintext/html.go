package plaintext

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// writeHTML drops comments and the tags that only format. Any other tag is more likely text, as in Vec<int> or <your-key>.
func (w *writer) writeHTML(fragment string) {
	tokens := html.NewTokenizer(strings.NewReader(fragment))
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		switch kind {
		case html.ErrorToken:
			w.WriteString(raw)
			return
		case html.TextToken:
			w.WriteString(html.UnescapeString(raw))
		case html.CommentToken, html.DoctypeToken:
			// The tokenizer also treats <?php … ?> as a comment.
			if !strings.HasPrefix(raw, commentStart) {
				w.WriteString(raw)
			}
		default:
			tokens.NextIsNotRawText()
			name, _ := tokens.TagName()
			w.writeTag(atom.Lookup(name), raw)
		}
	}
}

const commentStart = "<!--"

func (w *writer) writeTag(name atom.Atom, raw string) {
	switch name {
	case atom.A, atom.Abbr, atom.B, atom.Code, atom.Del, atom.Em, atom.I, atom.Img, atom.Ins, atom.Kbd, atom.Mark,
		atom.S, atom.Samp, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Sub, atom.Sup, atom.Tt, atom.U:
	case atom.Blockquote, atom.Br, atom.Center, atom.Dd, atom.Details, atom.Div, atom.Dl, atom.Dt, atom.Hr, atom.Li, atom.Ol,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.P, atom.Pre, atom.Summary, atom.Ul,
		atom.Table, atom.Tbody, atom.Td, atom.Th, atom.Thead, atom.Tr:
		w.separate("\n")
	default:
		w.WriteString(raw)
	}
}
