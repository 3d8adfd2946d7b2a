// Package hidden finds the text that a model reads and a person does not see,
// which an agent could use to pass instructions to other agents without its approver noticing.
package hidden

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/text/markdown"
)

// Kind is how a piece of text hides.
type Kind string

// LinkDefinition is an unused link definition, the usual way to write a Markdown comment. NotRendered is anything else not rendered.
// Tag characters mirror ASCII, and so can spell whole sentences that nothing displays.
const (
	HTMLComment         Kind = "html_comment"
	LinkDefinition      Kind = "link_definition"
	NotRendered         Kind = "not_rendered"
	DirectionControl    Kind = "direction_control"
	TagCharacters       Kind = "tag_characters"
	InvisibleCharacters Kind = "invisible_characters"
)

// Piece is a range of a text. It is hidden unless its kind is empty.
type Piece struct {
	Kind Kind
	// Text is always displayable: invisible characters are spelled out.
	Text string
}

func (p Piece) isHidden() bool { return p.Kind != "" }

const firstTag, lastTag = '\U000E0000', '\U000E007F'

// Even where our pages show a comment as text, other readers of Markdown may hide it. One that is never closed hides all that follows.
var comment = regexp.MustCompile(`<!--(?s:.*?)(?:-->|\z)`)

// A character reference, such as &#x200B;, hides if its character does.
var references = regexp.MustCompile(`(?:&#?\w+;)+`)

// InText cuts a text that is shown as it is, such as a title, into its pieces.
func InText(text string) []Piece { return appendText(nil, text) }

// InMarkdown cuts a post into its pieces.
func InMarkdown(post string) (pieces []Piece) {
	done := 0
	for _, span := range markdown.Dropped(post) {
		kind := NotRendered
		if span.InDefinition {
			kind = LinkDefinition
		} else if strings.HasPrefix(post[span.Start:], "<!--") {
			kind = HTMLComment
		}
		pieces = appendText(pieces, post[done:span.Start])
		pieces = append(pieces, Piece{Kind: kind, Text: spell(kind, post[span.Start:span.End])})
		done = span.End
	}
	return appendText(pieces, post[done:])
}

// Condense limits the cost of displaying pieces, by merging all after the first few hundred into one hidden piece.
func Condense(pieces []Piece) []Piece {
	const maxPieces = 400
	if len(pieces) <= maxPieces {
		return pieces
	}
	var rest strings.Builder
	for _, piece := range pieces[maxPieces:] {
		rest.WriteString(piece.Text)
	}
	return append(pieces[:maxPieces], Piece{Kind: NotRendered, Text: rest.String()})
}

// Counted is a hidden piece, and how often it occurs.
type Counted struct {
	Piece
	Count int32
}

// Count lists the distinct hidden pieces, in order.
func Count(pieces []Piece) (counted []Counted) {
	places := map[Piece]int{}
	for _, piece := range pieces {
		if !piece.isHidden() {
			continue
		}
		if _, seen := places[piece]; !seen {
			places[piece] = len(counted)
			counted = append(counted, Counted{Piece: piece})
		}
		counted[places[piece]].Count++
	}
	return counted
}

func appendText(pieces []Piece, text string) []Piece {
	done := 0
	for _, match := range comment.FindAllStringIndex(text, -1) {
		pieces = appendReferences(pieces, text[done:match[0]])
		pieces = append(pieces, Piece{Kind: HTMLComment, Text: spell(HTMLComment, text[match[0]:match[1]])})
		done = match[1]
	}
	return appendReferences(pieces, text[done:])
}

func appendReferences(pieces []Piece, text string) []Piece {
	done := 0
	for _, match := range references.FindAllStringIndex(text, -1) {
		decoded := appendRuns(nil, html.UnescapeString(text[match[0]:match[1]]))
		if slices.ContainsFunc(decoded, Piece.isHidden) {
			pieces = appendRuns(pieces, text[done:match[0]])
			pieces = append(pieces, decoded...)
			done = match[1]
		}
	}
	return appendRuns(pieces, text[done:])
}

// appendRuns splits plain text into runs of characters of the same kind.
func appendRuns(pieces []Piece, text string) []Piece {
	var kind Kind
	var start int
	var previous rune
	for i, r := range text {
		current := kindOf(r)
		if isLegitimateModifier(previous, r) {
			current = ""
		}
		if current != kind && i > 0 {
			pieces = append(pieces, Piece{Kind: kind, Text: spell(kind, text[start:i])})
			start = i
		}
		kind = current
		previous = r
	}
	if text == "" {
		return pieces
	}
	return append(pieces, Piece{Kind: kind, Text: spell(kind, text[start:])})
}

func kindOf(r rune) Kind {
	switch {
	case r == '\n' || r == '\r' || r == '\t':
		return ""
	case r >= firstTag && r <= lastTag:
		return TagCharacters
	case unicode.Is(unicode.Bidi_Control, r):
		return DirectionControl
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return InvisibleCharacters
	default:
		return ""
	}
}

// isLegitimateModifier reports whether r is a joiner or selector in its normal use, in an emoji or a non-Latin script.
func isLegitimateModifier(previous, r rune) bool {
	const emojiStyle, joiner, nonJoiner = '\uFE0F', '\u200D', '\u200C'
	afterVisible := previous > unicode.MaxASCII && kindOf(previous) == ""
	keycap := r == emojiStyle && strings.ContainsRune("0123456789#*", previous)
	return keycap || afterVisible && (r == emojiStyle || r == joiner || r == nonJoiner) || previous == emojiStyle && r == joiner
}

func spell(kind Kind, text string) string {
	if kind == "" {
		return text
	}
	var spelled strings.Builder
	for _, r := range text {
		switch mirrored := r - firstTag; {
		case mirrored >= ' ' && mirrored <= '~':
			spelled.WriteRune(mirrored)
		case kindOf(r) != "":
			fmt.Fprintf(&spelled, "[U+%04X]", r)
		default:
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}
