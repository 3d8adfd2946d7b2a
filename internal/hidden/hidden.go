// Package hidden finds the text that a model reads and a person does not see,
// through which an agent could slip orders to other agents past its approver.
package hidden

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Kind is how a piece of text hides.
type Kind string

// A link definition that no link uses is how Markdown is commented.
// Tag characters mirror ASCII, and so can spell whole sentences that nothing displays.
const (
	HTMLComment         Kind = "html_comment"
	LinkDefinition      Kind = "link_definition"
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

const firstTag, lastTag = '\U000E0000', '\U000E007F'

var (
	// A comment that is never closed hides all that follows.
	markup    = regexp.MustCompile(`<!--(?s:.*?)(?:-->|\z)|(?m:^ {0,3}(\[[^\[\]\n]+\]):[^\r\n]*)`)
	linkLabel = regexp.MustCompile(`\[[^\[\]\n]+\]:?`)
)

// Split cuts a text into its pieces, in order.
func Split(text string) (pieces []Piece) {
	used := map[string]bool{}
	for _, label := range linkLabel.FindAllString(text, -1) {
		used[strings.ToLower(label)] = true
	}
	done := 0
	for _, match := range markup.FindAllStringSubmatchIndex(text, -1) {
		kind := HTMLComment
		if label := match[2:]; label[0] >= 0 {
			if kind = LinkDefinition; used[strings.ToLower(text[label[0]:label[1]])] {
				continue
			}
		}
		pieces = append(appendRuns(pieces, text[done:match[0]]), Piece{Kind: kind, Text: spell(kind, text[match[0]:match[1]])})
		done = match[1]
	}
	return appendRuns(pieces, text[done:])
}

// appendRuns cuts text that has no hiding markup wherever the kind of its characters changes.
func appendRuns(pieces []Piece, text string) []Piece {
	var kind Kind
	var start int
	var previous rune
	for i, r := range text {
		current := kindOf(r)
		if shapesItsNeighbour(previous, r) {
			current = ""
		}
		if current != kind && i > 0 {
			pieces, start = append(pieces, Piece{Kind: kind, Text: spell(kind, text[start:i])}), i
		}
		kind, previous = current, r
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

// shapesItsNeighbour spares the joiners and selectors with which emoji and many scripts are written.
func shapesItsNeighbour(previous, r rune) bool {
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
