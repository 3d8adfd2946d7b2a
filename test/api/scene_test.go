package api_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// world is an installation, with a person for each kind of caller. Hashing their
// passwords is slow, so every community reuses the same people.
type world struct {
	*stacktest.Hamlet
	t         *testing.T // the running subtest
	validator validator
	// founder sets everything up, as an operator and the first owner of each community. No row is called as them.
	founder stacktest.Actor
	people  map[kind]stacktest.Actor
	// agentsElsewhere are the agents of another community.
	agentsElsewhere map[kind]stacktest.Actor
}

// roles are held in the community under test, and foreignRoles in another.
var (
	roles        = map[kind]string{banned: "admin", member: "member", moderator: "moderator", admin: "admin", owner: "owner"}
	foreignRoles = map[kind]string{
		foreignBanned: "member", foreignMember: "member", foreignModerator: "moderator", foreignAdmin: "admin", foreignOwner: "owner",
	}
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
	w.people[networkKey] = w.WithKey(w.people[owner], "network")
	w.people[foreignNetworkKey] = w.WithKey(w.people[foreignOwner], "network")

	elsewhere := &scene{world: w, visibility: "public"}
	elsewhere.createCommunity(foreignRoles, foreignBanned)
	elsewhere.do("UpdateUser", `{"id": %q, "operator": true}`, w.people[operator].ID)
	w.agentsElsewhere = map[kind]stacktest.Actor{
		foreignAgent:          elsewhere.newAgent("member", apischema.Scopes(), apischema.GatedScopes()),
		foreignModeratorAgent: elsewhere.newAgent("moderator", apischema.Scopes(), apischema.GatedScopes()),
		foreignUnscopedAgent:  elsewhere.newAgent("member", nil, nil),
	}
	return w
}

// run runs a subtest, and reports the helpers' failures to it.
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
	visibility   string
	slug         string
	agents       map[kind]stacktest.Actor
	missingScope map[string]stacktest.Actor // agents, by the one scope that they lack
	// extra and outcast are the people that rows add, change or ban.
	extra, banTarget stacktest.Actor
	// fixtures caches the fixtures by name. It is cleared after each successful write, which may have changed them.
	fixtures map[string]gjson.Result
}

func (w *world) newScene(visibility string) *scene {
	s := &scene{world: w, visibility: visibility, extra: w.Person("Extra"), banTarget: w.Person("Outcast")}
	s.open()
	return s
}

// open gives the scene a new community.
func (s *scene) open() {
	s.createCommunity(roles, banned)
	s.agents = map[kind]stacktest.Actor{
		trustedAgent:   s.newAgent("member", apischema.Scopes(), apischema.GatedScopes()),
		heldAgent:      s.newAgent("member", apischema.Scopes(), nil),
		moderatorAgent: s.newAgent("moderator", apischema.Scopes(), apischema.GatedScopes()),
	}
	s.agents[personalAgent] = s.newPersonalAgent(s.people[moderator])
	s.missingScope = map[string]stacktest.Actor{}
	s.fixtures = map[string]gjson.Result{}
	s.do("Import", `{"source": "old forum", "records": $records}`)
}

func (s *scene) createCommunity(roles map[kind]string, toBan kind) {
	s.slug = unique()
	s.do("CreateCommunity", `{"slug": %q, "visibility": %q, "network": "open"}`, s.slug, s.visibility)
	for k, role := range roles {
		s.do("PutMember", `{"user_id": %q, "role": %q}`, s.people[k].ID, role)
	}
	s.do("PutBan", `{"user_id": %q}`, s.people[toBan].ID)
}

func (s *scene) newAgent(role string, scopes, autoApprove []string) stacktest.Actor {
	const request = `{"name": "$unique", "role": %q, "scopes": %s, "auto_approve": %s}`
	id := s.do("CreateAgent", request, role, list(scopes), list(autoApprove)).Get("id").Str
	return stacktest.Actor{ID: id, Key: s.do("CreateAgentKey", `{"id": %q}`, id).Get("key").Str}
}

func (s *scene) newPersonalAgent(owner stacktest.Actor) stacktest.Actor {
	id := s.doAs(owner, "CreateAgent", `{"name": "$unique", "personal": true, "scopes": %s}`, list(apischema.Scopes())).Get("id").Str
	return stacktest.Actor{ID: id, Key: s.doAs(owner, "CreateAgentKey", `{"id": %q}`, id).Get("key").Str}
}

func list(words []string) string {
	if len(words) == 0 {
		return "[]"
	}
	return `["` + strings.Join(words, `", "`) + `"]`
}

// caller returns the caller of this kind, for an RPC that needs the scope.
func (s *scene) caller(k kind, scope string) stacktest.Actor {
	switch {
	case k == unscopedAgent:
		if _, exists := s.missingScope[scope]; !exists {
			others := slices.DeleteFunc(slices.Clone(apischema.Scopes()), func(other string) bool { return other == scope })
			s.missingScope[scope] = s.newAgent("member", others, apischema.GatedScopes())
		}
		return s.missingScope[scope]
	case slices.Contains(agents, k):
		return s.agents[k]
	case slices.Contains(foreignAgents, k):
		return s.agentsElsewhere[k]
	default:
		return s.people[k]
	}
}

// restore resets the caller's role after a successful write, and discards the cached fixtures.
func (s *scene) restore(rpc string, k kind) {
	clear(s.fixtures)
	switch id := s.people[k].ID; rpc {
	case "DeleteCommunity":
		s.open()
	case "CreateAgent", "Authorize":
		if k == member { // With an agent, they would have an inbox.
			s.Exec("DELETE FROM community.actors WHERE owner_id = $1", id)
		}
	case "PutMember", "RemoveMember", "AcceptInvite":
		if role, belongs := roles[k]; belongs {
			s.do("PutMember", `{"user_id": %q, "role": %q}`, id, role)
			if k == moderator { // Leaving deleted their agent.
				s.agents[personalAgent] = s.newPersonalAgent(s.people[moderator])
			}
		} else {
			s.Exec(`DELETE FROM community.members m USING community.communities c
				WHERE c.id = m.community_id AND c.slug = $1 AND m.user_id = $2`, s.slug, id)
		}
	}
}
