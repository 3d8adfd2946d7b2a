package api_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
)

// Each field of each RPC gets each bad value over each transport, in a request that is otherwise valid.
func TestLoadBadInputInEveryField(t *testing.T) {
	t.Parallel()
	s := newWorld(t).newScene("public")
	calls := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(rpcs)) {
		r := table[slices.IndexFunc(table, func(r row) bool { return r.rpc == name })]
		s.run(name, func(*testing.T) {
			for path, field := range fieldsOf(rpcs[name].Input()) {
				for _, bad := range badValues(field) {
					s.tryBadValue(r, path, bad, calls)
				}
			}
		})
	}
	for _, transport := range []string{"gRPC", "REST", "MCP"} {
		assert.True(t, calls[transport] > 100 || ranOnlySomeRPCs(), transport)
	}
	assert.Empty(t, regexp.MustCompile(`.*panic.*`).FindString(s.Log.String()))
}

// fieldsOf visits the fields of a message, and of Hamlet's messages within it, with their paths.
func fieldsOf(message protoreflect.MessageDescriptor) iter.Seq2[[]string, protoreflect.FieldDescriptor] {
	return func(yield func([]string, protoreflect.FieldDescriptor) bool) {
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			path := []string{string(field.Name())}
			if !yield(path, field) {
				return
			}
			if field.Message() == nil || field.IsMap() || !strings.HasPrefix(string(field.Message().FullName()), "hamlet.") {
				continue
			}
			for below, inner := range fieldsOf(field.Message()) {
				if !yield(slices.Concat(path, below), inner) {
					return
				}
			}
		}
	}
}

func (s *scene) tryBadValue(r row, path []string, bad badValue, calls map[string]int) {
	caller := s.founder
	if r.policy.inPublic(owner) == allowed {
		caller = s.people[owner]
	}
	if r.rpc == "ListProvisionedUsers" && bad.verdict == accepted { // It takes the SCIM token, which no caller here has.
		bad.verdict = withinLimit
	}
	for name, invoke := range s.rawTransportsFor(rpcs[r.rpc], caller.Key) {
		if name == pastMaxTime && bad.value != any(maxTime) {
			continue
		}
		author := caller
		if name == "MCP" && !apischema.RuleOf(rpcs[r.rpc]).GetNetwork() {
			author = s.agents[moderatorAgent] // A community's tools take only an agent's key.
		}
		c := s.newCall(r.rpc, s.fill(goodRequest(r, path), author))
		put(c.fields, path, bad.fresh())
		got, carried := invoke(c, path[0])
		if !carried {
			continue
		}
		calls[name]++
		if got.err == nil && writes(c.method) && !slices.Contains(repeatable, r.rpc) {
			s.restore(r.rpc, owner)
		}
		// An import refuses a bad record, and takes the rest.
		if last := gjson.GetBytes(got.body, "outcomes.@reverse.0"); last.Get("status").Str == "skipped" && len(path) > 1 {
			got.err = apierr.New(apierr.InvalidRequest, "%s", last.Get("reason").Str)
		}
		what := fmt.Sprintf("%s = %s over %s: %.300s", strings.Join(path, "."), bad, name, fmt.Sprint(got.err))
		bad.check(s.t, got, path[len(path)-1], what)
	}
}

// repeatable lists the writes that leave their fixtures reusable.
var repeatable = []string{
	"Import", "CreateTopic", "CreateReply", "Ask", "Answer", "HoldWrite", "CreateArticle", "UpdateArticle", "UpdateCategory",
}

func (b badValue) check(t *testing.T, got answer, field, what string) {
	t.Helper()
	require.NotEqual(t, apierr.Internal, decision(got.err), what)
	namesLimit := regexp.MustCompile(fmt.Sprintf(`(most|equal to|than) %d\b`, b.limit)).MatchString(fmt.Sprint(got.err))
	switch b.verdict {
	case refused:
		assert.Equal(t, apierr.InvalidRequest, decision(got.err), what)
		assert.Contains(t, fmt.Sprint(got.err), field, what)
	case refusedInJSON:
		assert.True(t, got.inURL || decision(got.err) == apierr.InvalidRequest, what)
	case accepted:
		assert.Contains(t, []apierr.Code{allowed, apierr.ApprovalRequired}, decision(got.err), what)
	case withinLimit:
		assert.False(t, namesLimit, what)
	case pastLimit:
		assert.True(t, namesLimit && decision(got.err) == apierr.InvalidRequest || got.inURL && b.isList(), what)
	case anyAnswer:
	}
}

// isList matters in a URL, which drops empty list items.
func (b badValue) isList() bool {
	_, is := b.value.([]any)
	return is
}

// put sets the value at a path. Where the path crosses a list, it uses the last item.
func put(fields object, path []string, value any) {
	if len(path) == 1 {
		fields[path[0]] = value
		return
	}
	inner := fields[path[0]]
	if list, isList := inner.([]any); isList {
		inner = list[len(list)-1]
	}
	if inner == nil {
		inner = object{}
		fields[path[0]] = inner
	}
	put(inner.(object), path[1:], value)
}

// goodRequest returns the row's request, or a fuller one if the row's would fail before the field is used.
func goodRequest(r row, path []string) string {
	const cause = `"cause": {"actor": {"id": "$founder", "kind": "person"}}`
	if r.rpc == "Import" {
		kind := path[min(1, len(path)-1)]
		last := `"author": {"name": "Another"}`
		if record, known := goodRecords[kind]; known {
			last = fmt.Sprintf("%q: %s", kind, record)
		}
		return `{"source": "$unique", "records": [{"id": "a", "author": {"name": "Author"}}, {"id": "t", "topic": ` + goodRecords["topic"] +
			`}, {"id": "o", "topic": ` + goodRecords["topic"] +
			`}, {"id": "r", "reply": ` + goodRecords["reply"] + `}, {"id": "last", ` + last + `}]}`
	}
	return cmp.Or(map[string]string{
		"HoldWrite":        `{"id": "$uuid", "community_id": "$uuid", "draft": {"action": "create_reply"}, ` + cause + `}`,
		"GetHeldWrite":     `{"id": "$heldReply", "requester_id": "$founder"}`,
		"ResolveRequester": `{` + cause + `}`,
		"CheckAnswer":      `{"question_id": "$solvedTopic"}`,
		"LocateContent":    `{"community_id": "$community"}`,
		"ListWithdrawn":    `{"since": [{"community_id": "$community"}]}`,
		"PullChanges":      `{"community_id": "$community"}`,
	}[r.rpc], r.request)
}

var goodRecords = map[string]string{
	"group":    `{"slug": "$unique"}`,
	"category": `{"slug": "$unique"}`,
	"author":   `{"name": "Another"}`,
	"topic":    `{"title": "Pump $unique", "post": {"author_id": "a", "content": "Why?"}, "attribution": {"name": "Old forum"}}`,
	"reply":    `{"topic_id": "t", "post": {"author_id": "a", "content": "Bleed it."}}`,
	"solution": `{"topic_id": "t", "reply_id": "r"}`,
	"lock":     `{"topic_id": "t"}`,
	"article":  `{"title": "Pump $unique", "author_id": "a", "content": "Oil it."}`,
	"ban":      `{"email_hash": "` + strings.Repeat("0", 64) + `"}`,
	"flag":     `{"target_type": "post", "post_id": "r", "author_id": "a", "reporter_id": "a", "reason": "spam"}`,
	"origin":   `{"source": "$unique", "kind": "post", "target_id": "r"}`,

	"standing":     `{"reply_id": "r", "outdated": [{"rater_id": "a"}]}`,
	"earlier_text": `{"post_id": "r", "content": "Before."}`,
	"tags":         `{"topic_id": "t", "names": ["pump"]}`,
	"attachment":   `{"post_id": "r", "uuid": "$uuid", "data": "$image"}`,
	"duplicate":    `{"topic_id": "t", "original_id": "o"}`,

	"category_removal": `{"slug": "$unique"}`,
	"solution_removal": `{"topic_id": "t"}`,

	"article_removal": `{}`, "post_removal": `{}`, "member": `{}`, "agent": `{}`, "group_member": `{}`,
}
