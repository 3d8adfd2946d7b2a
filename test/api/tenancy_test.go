package api_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
)

const unknownID = "00000000-0000-4000-8000-000000000000"

var referenceName = regexp.MustCompile(`^(id|.+_ids?|slug|category|groups|target|duplicate_of)$`)

// notReferences are fields that are named like references, but refer to nothing in a community.
var notReferences = []string{
	"CreateCategory.slug", "CreateGroup.slug", // a new one
	"UpdateCommunity.slug",                                     // only compared with the route's
	"ListAuditEntries.request_id", "ListDeliveries.request_id", // any text
	"Import.records", "FindImportedTopics.record_ids", // the source's own ids
	"Authorize.request.client_id", // a client belongs to no community
}

// otherAnswers lists the fields where another community's id is not `not_found`. The result must still match an unknown id's.
var otherAnswers = map[string]apierr.Code{
	// A filter that matches nothing.
	"ListApprovals.requester_id":  allowed,
	"ListAuditEntries.actor_id":   allowed,
	"ListAuditEntries.key_id":     allowed,
	"ListAuditEntries.target_id":  allowed,
	"ListConversations.only_with": allowed,
	// An admin cannot add anyone, so nobody is looked up.
	"PutMember.user_id": apierr.Forbidden,
}

// acceptsNonMembers lists the fields that accept non-members. Accounts belong to no community, so only agents are foreign here.
var acceptsNonMembers = []string{"PutBan.user_id", "GetUserContext.user_id"}

// references maps the paths of a request's ids and slugs to whether they take only ids.
func references(method protoreflect.MethodDescriptor) map[string]bool {
	found := map[string]bool{}
	var walk func(prefix string, message *jsonschema.Schema)
	walk = func(prefix string, message *jsonschema.Schema) {
		for name, field := range message.Properties {
			if field.Items != nil {
				field = field.Items
			}
			switch path := prefix + name; {
			case slices.Contains(notReferences, string(method.Name())+"."+path):
			case field.Type == "object":
				walk(path+".", field)
			case field.Format == "uuid" || referenceName.MatchString(name):
				found[path] = field.Format == "uuid"
			}
		}
	}
	walk("", apischema.Request(method.Input()))
	return found
}

// The same person owns both communities, so only the route keeps the two apart.
func TestAnotherCommunitysIDsAreNotFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	here, there := w.newScene("public"), w.newScene("public")
	there.fill("$heldTopic", there.founder) // A filter by requester would match this if it leaked.
	var wanted, tried []string
	for _, r := range rowsWhere(namesCommunity) {
		if r.policy.internal || len(references(rpcs[r.rpc])) == 0 {
			continue
		}
		for path := range references(rpcs[r.rpc]) {
			wanted = append(wanted, r.rpc+"."+path)
		}
		if r.policy.inPublic(owner) == allowed {
			w.run(r.rpc, func(*testing.T) { tried = append(tried, here.checkAgainst(there, r)...) })
		}
	}
	if ranOnlySomeRPCs() {
		return
	}
	assert.Empty(t, slices.DeleteFunc(wanted, func(field string) bool { return slices.Contains(tried, field) }),
		"each id or slug needs a row that sets it, and that an owner may call")
}

// checkAgainst sends a row's request with the other community's ids: one at a time, and then all at once.
// It returns the fields tried.
func (s *scene) checkAgainst(there *scene, r row) (tried []string) {
	me := s.people[owner]
	onlyIDs := references(rpcs[r.rpc])
	ours := s.fill(r.request, me)
	theirs := map[string]any{}
	eachLeaf(there.newCall(r.rpc, there.fill(r.request, me)).fields, "", func(path string, value any, _ func(any)) {
		if _, refers := onlyIDs[path]; refers {
			theirs[path] = value
		}
	})
	send := func(invoke transport, swaps map[string]any) ([]byte, error) {
		c := s.newCall(r.rpc, ours)
		eachLeaf(c.fields, "", func(path string, _ any, replace func(any)) {
			if value, swapped := swaps[path]; swapped {
				replace(value)
			}
		})
		return invoke(me.Key, c)
	}
	expect := func(field string, swaps map[string]any) {
		want := cmp.Or(otherAnswers[field], apierr.NotFound)
		unknown := map[string]any{}
		for path := range swaps {
			unknown[path] = unknownID
		}
		for name, invoke := range s.transportsFor(rpcs[r.rpc]) {
			body, err := send(invoke, swaps)
			assert.Equal(s.t, want, decision(err), "%v over %s: %v", swaps, name, err)
			answer := fmt.Sprint(string(body), err)
			for _, echoed := range swaps {
				answer = strings.ReplaceAll(answer, fmt.Sprintf("%q", echoed), fmt.Sprintf("%q", unknownID))
			}
			body, err = send(invoke, unknown)
			assert.Equal(s.t, fmt.Sprint(string(body), err), answer, "%v over %s", swaps, name)
		}
	}
	for path, value := range theirs {
		field := r.rpc + "." + path
		for _, foreign := range there.namesFor(value, onlyIDs[path], slices.Contains(acceptsNonMembers, field)) {
			expect(field, map[string]any{path: foreign})
			tried = append(tried, field)
		}
	}
	if len(theirs) > 1 {
		expect(tried[0], theirs)
	}
	_, err := send(s.grpc, nil)
	require.NoError(s.t, err, "the request must succeed with this community's own fixtures")
	s.restore(r.rpc, owner)
	return tried
}

// namesFor lists what to try in place of a value: the id and the slug of its fixture, and for a person an agent as well.
func (s *scene) namesFor(value any, onlyIDs, takesAnyAccount bool) []string {
	belongsToBoth := value == s.founder.ID || value == s.people[owner].ID
	belongsToThis := value == s.extra.ID || value == s.banTarget.ID
	switch {
	case belongsToBoth, belongsToThis && takesAnyAccount:
		return []string{s.agents[heldAgent].ID}
	case belongsToThis:
		return []string{s.agents[heldAgent].ID, fmt.Sprint(value)}
	}
	for _, fixture := range s.fixtures {
		if id, slug := idOf(fixture), fixture.Get("slug").Str; !onlyIDs && slug != "" && (value == id || value == slug) {
			return []string{id, slug}
		}
	}
	return []string{fmt.Sprint(value)}
}
