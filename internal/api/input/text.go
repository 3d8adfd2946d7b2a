// Package input tidies and validates requests by what their protos declare, so
// that a handler sees only clean values.
package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"golang.org/x/net/idna"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// Tidy normalises each string of a request as its field declares. It rejects text
// that cannot be stored, and text that has no visible character.
//
// Like [Validate], it skips the items of a list marked IGNORE_ALWAYS, which the handler checks.
func Tidy(request proto.Message) error {
	return rewriteRequest(request, func(field protoreflect.FieldDescriptor, text string) (string, string) {
		if problem := unstorable(text); problem != "" {
			return text, problem
		}
		kind := apischema.TextKindOf(field)
		if (kind == apiv1.Text_TEXT_LINE || kind == apiv1.Text_TEXT_PROSE) && text != "" && IsBlank(text) {
			return text, "must have a visible character"
		}
		text = tidy(kind, text)
		if kind == apiv1.Text_TEXT_TAG && (text != "" || field.IsList()) && !tagPattern.MatchString(text) {
			return text, tagProblem
		}
		if choices := apischema.ChoicesOf(kind); choices != nil && !slices.Contains(choices, text) {
			return text, "must be in list [" + strings.Join(choices, ", ") + "]"
		}
		return text, ""
	})
}

// CheckEncoding refuses text that cannot be stored, and changes nothing.
// A client needs it, because invalid UTF-8 cannot even be sent.
func CheckEncoding(request proto.Message) error {
	return rewriteRequest(request, func(_ protoreflect.FieldDescriptor, text string) (string, string) {
		return text, unstorable(text)
	})
}

// RewriteProse rewrites what a request's writer wrote in their own words: its titles, names, markdown, notes and tags.
// It stops at the first problem, and names the field.
func RewriteProse(request proto.Message, rewrite func(text string) (rewritten, problem string)) error {
	return rewriteRequest(request, func(field protoreflect.FieldDescriptor, text string) (string, string) {
		switch apischema.TextKindOf(field) {
		case apiv1.Text_TEXT_LINE, apiv1.Text_TEXT_PROSE, apiv1.Text_TEXT_NOTE, apiv1.Text_TEXT_TAG:
			return rewrite(text)
		default:
			return text, ""
		}
	})
}

// IsBlank reports whether a reader would see nothing of the text.
func IsBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		const brailleBlank = '\u2800'
		return r != brailleBlank && !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf,
			unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	})
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\u2028", " ", "\u2029", " ")

func tidy(kind apiv1.Text, text string) string {
	switch kind {
	case apiv1.Text_TEXT_WORD, apiv1.Text_TEXT_SCOPE, apiv1.Text_TEXT_GATED_SCOPE:
		return strings.ToLower(strings.TrimSpace(text))
	case apiv1.Text_TEXT_EMAIL:
		return TidyEmail(text)
	case apiv1.Text_TEXT_TAG:
		return TidyTag(text)
	case apiv1.Text_TEXT_LINE, apiv1.Text_TEXT_URL:
		return lineBreaks.Replace(strings.TrimSpace(text))
	default:
		return text
	}
}

func unstorable(text string) (problem string) {
	switch {
	case !utf8.ValidString(text):
		return "must be valid UTF-8"
	case strings.ContainsRune(text, 0):
		return "must not contain a NUL character"
	default:
		return ""
	}
}

func ignoresItems(list protoreflect.FieldDescriptor) bool {
	rules, _ := proto.GetExtension(list.Options(), validate.E_Field).(*validate.FieldRules)
	return rules.GetRepeated().GetItems().GetIgnore() == validate.Ignore_IGNORE_ALWAYS
}

type rewriter func(field protoreflect.FieldDescriptor, text string) (rewritten, problem string)

func rewriteRequest(request proto.Message, rewrite rewriter) error {
	if path, problem := rewriteStrings(request.ProtoReflect(), rewrite); problem != "" {
		return apierr.Invalid(strings.TrimPrefix(path, "."), "%s", problem)
	}
	return nil
}

// rewriteStrings visits every string under message, and stops at the first problem.
// The path is built only then, as the recursion unwinds.
func rewriteStrings(message protoreflect.Message, rewrite rewriter) (path, problem string) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsMap(), field.Kind() != protoreflect.StringKind && field.Message() == nil:
		case field.IsList() && ignoresItems(field):
		case field.IsList():
			list := value.List()
			for i := 0; i < list.Len() && problem == ""; i++ {
				path, problem = rewriteValue(field, list.Get(i), rewrite, func(v protoreflect.Value) { list.Set(i, v) })
				if problem != "" {
					path = fmt.Sprintf("[%d]%s", i, path)
				}
			}
		default:
			path, problem = rewriteValue(field, value, rewrite, func(v protoreflect.Value) { message.Set(field, v) })
		}
		if problem != "" {
			path = "." + string(field.Name()) + path
		}
		return problem == ""
	})
	return path, problem
}

func rewriteValue(
	field protoreflect.FieldDescriptor, value protoreflect.Value, rewrite rewriter, set func(protoreflect.Value),
) (path, problem string) {
	if field.Message() != nil {
		// Only the binary format can carry such a time, and once stored it would break every JSON list that has it.
		if moment, isTime := value.Message().Interface().(*timestamppb.Timestamp); isTime && !moment.IsValid() {
			return "", "must be a time in the years 1 to 9999"
		}
		return rewriteStrings(value.Message(), rewrite)
	}
	rewritten, problem := rewrite(field, value.String())
	if problem == "" && rewritten != value.String() {
		set(protoreflect.ValueOfString(rewritten))
	}
	return "", problem
}

// TidyEmail returns an address as accounts have it: in lower case, and with its domain in ASCII.
func TidyEmail(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	name, domain, found := strings.Cut(address, "@")
	ascii, err := idna.Lookup.ToASCII(domain)
	if !found || err != nil {
		return address
	}
	return name + "@" + ascii
}
