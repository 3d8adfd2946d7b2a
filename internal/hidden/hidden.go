// Package hidden finds the text that a model reads and a person does not see,
// through which an agent could slip orders to other agents past its approver.
package hidden

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
)

// Kind is how a piece of text hides.
type Kind string

// Tag characters mirror ASCII, and so can spell whole sentences that nothing displays.
const (
	HTMLComment         Kind = "html_comment"
	DirectionControl    Kind = "direction_control"
	TagCharacters       Kind = "tag_characters"
	InvisibleCharacters Kind = "invisible_characters"
)

// Piece is a stretch of a text, which hides unless its kind is empty.
type Piece struct {
	Kind Kind
	// Text shows whatever the kind: what is invisible is spelled out.
	Text string
}

const (
	firstTag, lastTag = '\U000E0000', '\U000E007F'
	commentStart      = "<!--"
)

// Split cuts a text into its pieces, in order.
func Split(text string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for text != "" {
			kind, length := next(text)
			if !yield(Piece{Kind: kind, Text: spell(kind, text[:length])}) {
				return
			}
			text = text[length:]
		}
	}
}

// next measures the piece with which text starts. A comment that is never closed hides all that follows.
func next(text string) (kind Kind, length int) {
	if strings.HasPrefix(text, commentStart) {
		if end := strings.Index(text, "-->"); end >= 0 {
			return HTMLComment, end + len("-->")
		}
		return HTMLComment, len(text)
	}
	var previous rune
	for i, r := range text {
		current := kindOf(r)
		if shapesItsNeighbour(previous, r) {
			current = ""
		}
		if i == 0 {
			kind = current
		} else if current != kind || strings.HasPrefix(text[i:], commentStart) {
			return kind, i
		}
		previous = r
	}
	return kind, len(text)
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

// shapesItsNeighbour spares the joiners and selectors with which emoji and many scripts are written.
func shapesItsNeighbour(previous, r rune) bool {
	const emojiStyle, joiner, nonJoiner = '\uFE0F', '\u200D', '\u200C'
	afterVisible := previous > unicode.MaxASCII && kindOf(previous) == ""
	return afterVisible && (r == emojiStyle || r == joiner || r == nonJoiner) || previous == emojiStyle && r == joiner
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
