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
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// verdict is the expected result for a value. No value may cause an `internal` error.
type verdict int

const (
	anyAnswer verdict = iota
	refused
	// refusedInJSON may be accepted in a URL, where every value is text.
	refusedInJSON
	// accepted and withinLimit are both at the limit, but withinLimit may be refused by another rule.
	accepted
	withinLimit
	pastLimit
)

type badValue struct {
	value   any
	verdict verdict
	// limit must appear in the error for pastLimit, and must not for withinLimit.
	limit int
}

// rawJSON is sent verbatim, for values that encoding/json would not produce.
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

// badValues depends on the field's type and its rules alone, so a new field is covered as soon as it is declared.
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
	} else if apischema.TextKindOf(field) == apiv1.Text_TEXT_TAG {
		filler = "tag"
	}
	if limit := int(rules.GetRepeated().GetMaxItems()); limit > 0 {
		bad = append(bad,
			badValue{slices.Repeat([]any{filler}, limit), withinLimit, limit},
			badValue{slices.Repeat([]any{filler}, limit+1), pastLimit, limit})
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
		return append(each(anyAnswer, "", "0001-01-01T00:00:00Z", maxTime), each(refused, "yesterday", 7, "10000-01-01T00:00:00Z")...)
	case kind == protoreflect.MessageKind:
		return append(each(anyAnswer, object{}, "noSuchField"), each(refused, 7, object{"no_such_field": 1})...)
	default:
		return append(each(anyAnswer, true, false, 99), each(refused, "maybe")...)
	}
}

const maxTime = "9999-12-31T23:59:59.999999999Z"

// notFreeText matches fields that need a certain format or value, and so refuse an arbitrary string.
var notFreeText = regexp.MustCompile(
	`\.(email|url|version|client_id|redirect_uris?|current_password|SignInRequest\.password|(ChangePasswordRequest|ProviderAnswer)\.\w+)$`)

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
		for _, forged := range []string{
			`{"t":"` + maxTime + `","n":2147483647}`, `{"t":"0000-01-01T00:00:00+23:59","n":-1}`, `{"s":"\u0000"}`, `{"i":"x"}`, `[]`,
		} {
			bad = append(bad, badValue{value: base64.RawURLEncoding.EncodeToString([]byte(forged))})
		}
	}
	if name == "since" || name == "until" {
		bad = append(bad, each(anyAnswer, "0000-01-01T00:00:00+23:59", maxTime)...)
	}
	limit := int(rules.GetMaxLen())
	if limit == 0 {
		return append(bad, badValue{value: incompressible(2000)})
	}
	atLimit := accepted
	if rules.HasPattern() || notFreeText.MatchString(string(field.FullName())) {
		atLimit = withinLimit
	}
	return append(bad, badValue{strings.Repeat("a", limit), atLimit, limit}, badValue{incompressible(limit), withinLimit, limit},
		badValue{strings.Repeat("a", limit+1), pastLimit, limit})
}

// incompressible returns random four-byte characters, which can overflow a Postgres index entry.
func incompressible(length int) string {
	random := rand.New(rand.NewPCG(1, 1))
	text := make([]rune, length)
	for i := range text {
		if i < 2000 {
			text[i] = 0x20000 + random.Int32N(0xa000)
		} else { // Search indexes each ideograph as a term, so the rest are pictographs, which it skips.
			text[i] = 0x1f400 + random.Int32N(0xff)
		}
	}
	return string(text)
}

func badNumbers(rules *validate.Int32Rules) []badValue {
	bad := append(each(anyAnswer, 0, -1, math.MaxInt32, math.MinInt32), each(refused, 1.5, "many", rawJSON("1e30"))...)
	if limit := int(rules.GetLte()); rules.HasLte() {
		bad = append(bad, badValue{limit, accepted, limit}, badValue{limit + 1, pastLimit, limit})
	}
	if rules.HasGte() {
		bad = append(bad, badValue{value: rules.GetGte()}, badValue{value: rules.GetGte() - 1, verdict: refused})
	}
	return bad
}

func (b badValue) String() string { return fmt.Sprintf("%.40q", fmt.Sprint(b.value)) }

var freshValues atomic.Int64

// fresh makes each string that must be accepted unique, since it may be a slug or a key.
func (b badValue) fresh() any {
	text, isText := b.value.(string)
	if !isText || b.verdict != accepted {
		return b.value
	}
	return (fmt.Sprint("a", freshValues.Add(1)) + text)[:len(text)]
}
