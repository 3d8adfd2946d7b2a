package api_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// world is an installation, with a person for each kind of caller. Hashing their
// passwords is slow, so they play the same parts in every community.
type world struct {
	*stacktest.Hamlet
	t         *testing.T // the subtest under way
	validator validator
	// founder sets everything up, as an operator and the first owner of each community. No row is called as them.
	founder stacktest.Actor
	people  map[kind]stacktest.Actor
	// foreigners are the agents of the community elsewhere.
	foreigners map[kind]stacktest.Actor
}

// roles are held in the community under test, and foreignRoles in one elsewhere.
var (
	roles        = map[kind]string{banned: "admin", member: "member", moderator: "moderator", admin: "admin", owner: "owner"}
	foreignRoles = map[kind]string{foreignBanned: "member", foreignMember: "member", foreignModerator: "moderator", foreignAdmin: "admin", foreignOwner: "owner"}
)

func unique() string { return strings.ToLower(rand.Text()[:10]) }

func newEmptyWorld(t *testing.T, overrides ...settings.Env) *world {
	t.Helper()
	h := stacktest.Start(t, overrides...)
	return &world{Hamlet: h, t: t, validator: newValidator(t, h.URL), founder: h.Operator(), people: map[kind]stacktest.Actor{}}
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := newEmptyWorld(t)
	for _, k := range people {
		w.people[k] = w.WithKey(w.Person(string(k)), "api")
	}
	w.people[networkKey], w.people[foreignNetworkKey] = w.WithKey(w.people[owner], "network"), w.WithKey(w.people[foreignOwner], "network")

	elsewhere := &scene{world: w, visibility: "public"}
	elsewhere.found(foreignRoles, foreignBanned)
	elsewhere.do("UpdateUser", `{"id": %q, "operator": true}`, w.people[operator].ID)
	w.foreigners = map[kind]stacktest.Actor{
		foreignAgent:          elsewhere.hire("member", stacktest.AllScopes, stacktest.GatedScopes),
		foreignModeratorAgent: elsewhere.hire("moderator", stacktest.AllScopes, stacktest.GatedScopes),
		foreignUnscopedAgent:  elsewhere.hire("member", nil, nil),
	}
	return w
}

// run runs a subtest, in which the world's own failures then show.
func (w *world) run(name string, test func(t *testing.T)) {
	parent := w.t
	defer func() { w.t = parent }()
	parent.Run(name, func(t *testing.T) {
		w.t = t
		test(t)
	})
}

// scene is a community with every kind of caller in place.
type scene struct {
	*world
	visibility string
	slug       string
	agents     map[kind]stacktest.Actor
	lacking    map[string]stacktest.Actor // agents, by the one scope that they lack
	// extra and outcast are people whom rows act upon.
	extra, outcast stacktest.Actor
	// things have been made since the last write that succeeded, so they are still as new.
	things map[string]gjson.Result
}

func (w *world) newScene(visibility string) *scene {
	s := &scene{world: w, visibility: visibility, extra: w.Person("Extra"), outcast: w.Person("Outcast")}
	s.open()
	return s
}

// open gives the scene a new community.
func (s *scene) open() {
	s.found(roles, banned)
	s.agents = map[kind]stacktest.Actor{
		trustedAgent:   s.hire("member", stacktest.AllScopes, stacktest.GatedScopes),
		heldAgent:      s.hire("member", stacktest.AllScopes, nil),
		moderatorAgent: s.hire("moderator", stacktest.AllScopes, stacktest.GatedScopes),
	}
	s.lacking, s.things = map[string]stacktest.Actor{}, map[string]gjson.Result{}
	s.do("Import", `{"source": "old forum", "records": $records}`)
}

func (s *scene) found(roles map[kind]string, toBan kind) {
	s.slug = unique()
	s.do("CreateCommunity", `{"slug": %q, "visibility": %q, "network": "open"}`, s.slug, s.visibility)
	for k, role := range roles {
		s.do("PutMember", `{"user_id": %q, "role": %q}`, s.people[k].ID, role)
	}
	s.do("PutBan", `{"user_id": %q}`, s.people[toBan].ID)
}

func (s *scene) hire(role string, scopes, autoApprove []string) stacktest.Actor {
	id := s.do("CreateAgent", `{"name": "$unique", "role": %q, "scopes": %s, "auto_approve": %s}`, role, list(scopes), list(autoApprove)).Get("id").Str
	return stacktest.Actor{ID: id, Key: s.do("CreateAgentKey", `{"id": %q}`, id).Get("key").Str}
}

func list(words []string) string {
	if len(words) == 0 {
		return "[]"
	}
	return `["` + strings.Join(words, `", "`) + `"]`
}

// caller returns the one of a kind, for an RPC that takes the scope.
func (s *scene) caller(k kind, scope string) stacktest.Actor {
	switch {
	case k == unscopedAgent:
		if _, hired := s.lacking[scope]; !hired {
			others := slices.DeleteFunc(slices.Clone(stacktest.AllScopes), func(other string) bool { return other == scope })
			s.lacking[scope] = s.hire("member", others, stacktest.GatedScopes)
		}
		return s.lacking[scope]
	case slices.Contains(agents, k):
		return s.agents[k]
	case slices.Contains(foreignAgents, k):
		return s.foreigners[k]
	default:
		return s.people[k]
	}
}

// restore undoes what a write that succeeded did to its caller's standing, and leaves its target behind.
func (s *scene) restore(rpc string, k kind) {
	clear(s.things)
	switch id := s.people[k].ID; rpc {
	case "DeleteCommunity":
		s.open()
	case "PutMember", "RemoveMember", "AcceptInvite":
		if role, belongs := roles[k]; belongs {
			s.do("PutMember", `{"user_id": %q, "role": %q}`, id, role)
		} else {
			s.Exec("DELETE FROM community.members m USING community.communities c WHERE c.id = m.community_id AND c.slug = $1 AND m.user_id = $2", s.slug, id)
		}
	}
}
