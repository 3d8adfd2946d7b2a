package api_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
)

// verdict is what must become of a value, beyond its causing no `internal`.
type verdict int

const (
	anyAnswer verdict = iota
	refused
	// A URL has no types, so there it may be read as text.
	refusedInJSON
	// accepted is a value at its limit, and withinLimit one that may break another rule.
	accepted
	withinLimit
	pastLimit
)

type badValue struct {
	value   any
	verdict verdict
	// limit is the number that a refusal must name, or must not.
	limit int
}

// rawJSON is what encoding/json could not be made to write.
type rawJSON string

func (r rawJSON) MarshalJSON() ([]byte, error) { return []byte(r), nil }

func each(v verdict, values ...any) (bad []badValue) {
	for _, value := range values {
		bad = append(bad, badValue{value: value, verdict: v})
	}
	return bad
}

var (
	deepList   = rawJSON(strings.Repeat("[", 1000) + strings.Repeat("]", 1000))
	deepObject = rawJSON(strings.Repeat(`{"a":`, 1000) + "1" + strings.Repeat("}", 1000))
)

// badValues goes by the field's type and its rules alone, so a new field is covered as soon as it is declared.
func badValues(field protoreflect.FieldDescriptor) []badValue {
	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	bad := append(each(anyAnswer, nil), each(refusedInJSON, deepList, deepObject)...)
	if !field.IsList() {
		return append(bad, badItems(field, rules)...)
	}
	for _, item := range badItems(field, rules.GetRepeated().GetItems()) {
		item.value = []any{item.value}
		bad = append(bad, item)
	}
	var filler any = ""
	if field.Message() != nil {
		filler = object{}
	}
	if most := int(rules.GetRepeated().GetMaxItems()); most > 0 {
		bad = append(bad, badValue{slices.Repeat([]any{filler}, most), withinLimit, most}, badValue{slices.Repeat([]any{filler}, most+1), pastLimit, most})
	}
	return slices.Concat(bad, each(anyAnswer, []any{}), each(refusedInJSON, 7, []any{nil}))
}

func badItems(field protoreflect.FieldDescriptor, rules *validate.FieldRules) []badValue {
	switch kind := jsonwire.Unwrap(field).Kind(); {
	case kind == protoreflect.StringKind:
		return badStrings(field, rules.GetString())
	case kind == protoreflect.Int32Kind || kind == protoreflect.Int64Kind:
		return badNumbers(rules.GetInt32())
	case jsonwire.IsTime(field):
		return append(each(anyAnswer, "", "0001-01-01T00:00:00Z", endOfTime), each(refused, "yesterday", 7, "10000-01-01T00:00:00Z")...)
	case kind == protoreflect.MessageKind:
		return append(each(anyAnswer, object{}, "noSuchField"), each(refused, 7, object{"no_such_field": 1})...)
	default:
		return append(each(anyAnswer, true, false, 99), each(refused, "maybe")...)
	}
}

const endOfTime = "9999-12-31T23:59:59.999999999Z"

// notFreeText are the fields that must have a form or match something, so that a run of letters will not do.
var notFreeText = regexp.MustCompile(`\.(email|url|version|SignInRequest\.password|ChangePasswordRequest\.\w+|ProviderAnswer\.\w+)$`)

func badStrings(field protoreflect.FieldDescriptor, rules *validate.StringRules) []badValue {
	name := field.Name()
	isChoice := len(rules.GetIn()) > 0 || apischema.ChoicesOf(apischema.TextKindOf(field)) != nil
	malformed := anyAnswer
	isCursor := name == "cursor" || name == "after"
	if rules.GetUuid() || rules.GetEmail() || isChoice || isCursor {
		malformed = refused
	}
	bad := slices.Concat(
		each(anyAnswer, "", " \u200b", unknownID, "{"+unknownID+"}"),
		each(malformed, `'%_\"<b>`),
		each(refused, "a\x00b"),
		each(refusedInJSON, 7, rawJSON(`"\ud800"`)))
	if isCursor {
		for _, forged := range []string{`{"t":"` + endOfTime + `","n":2147483647}`, `{"t":"0000-01-01T00:00:00+23:59","n":-1}`, `{"s":"\u0000"}`, `{"i":"x"}`, `[]`} {
			bad = append(bad, badValue{value: base64.RawURLEncoding.EncodeToString([]byte(forged))})
		}
	}
	if name == "since" || name == "until" {
		bad = append(bad, each(anyAnswer, "0000-01-01T00:00:00+23:59", endOfTime)...)
	}
	most := int(rules.GetMaxLen())
	if most == 0 {
		return append(bad, badValue{value: incompressible(2000)})
	}
	atLimit := accepted
	if rules.HasPattern() || notFreeText.MatchString(string(field.FullName())) {
		atLimit = withinLimit
	}
	return append(bad, badValue{strings.Repeat("a", most), atLimit, most}, badValue{incompressible(most), withinLimit, most},
		badValue{strings.Repeat("a", most+1), pastLimit, most})
}

// incompressible has four bytes to a character, which is what overflows an entry of an index in Postgres.
func incompressible(length int) string {
	random, text := rand.New(rand.NewPCG(1, 1)), make([]rune, length)
	for i := range text {
		if i < 2000 {
			text[i] = 0x20000 + random.Int32N(0xa000)
		} else { // Each ideograph is a term for search to index, and a pictograph is none.
			text[i] = 0x1f400 + random.Int32N(0xff)
		}
	}
	return string(text)
}

func badNumbers(rules *validate.Int32Rules) []badValue {
	bad := append(each(anyAnswer, 0, -1, math.MaxInt32, math.MinInt32), each(refused, 1.5, "many", rawJSON("1e30"))...)
	if most := int(rules.GetLte()); rules.HasLte() {
		bad = append(bad, badValue{most, accepted, most}, badValue{most + 1, pastLimit, most})
	}
	if rules.HasGte() {
		bad = append(bad, badValue{value: rules.GetGte()}, badValue{value: rules.GetGte() - 1, verdict: refused})
	}
	return bad
}

func (b badValue) String() string { return fmt.Sprintf("%.40q", fmt.Sprint(b.value)) }

var freshValues atomic.Int64

// fresh makes a text that must be accepted differ from any before it, since it may be a slug or a key.
func (b badValue) fresh() any {
	text, isText := b.value.(string)
	if !isText || b.verdict != accepted {
		return b.value
	}
	return (fmt.Sprint("a", freshValues.Add(1)) + text)[:len(text)]
}
