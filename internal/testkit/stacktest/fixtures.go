package stacktest

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"

	"github.com/alexedwards/argon2id"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community"
)

// Password is every test person's.
const Password = "correct horse battery"

// Actor is a person or an agent, with a credential.
type Actor struct {
	ID    string
	Email string
	// Key is a sign-in token or a key.
	Key string
	// Ctx makes gRPC calls with the key.
	Ctx context.Context
}

// As returns a context whose gRPC calls carry a credential.
func (h *Hamlet) As(key string) context.Context {
	return metadata.AppendToOutgoingContext(h.tb.Context(), "authorization", "Bearer "+key)
}

func unique() string { return strings.ToLower(rand.Text()[:8]) }

// cheapHash is a low-cost hash of [Password]. At the production cost, hashing would dominate many tests.
var cheapHash = sync.OnceValues(func() (string, error) {
	return argon2id.CreateHash(Password, &argon2id.Params{Memory: 8, Iterations: 1, Parallelism: 1, SaltLength: 16, KeyLength: 32})
})

// Person makes an account, and signs in to it.
func (h *Hamlet) Person(name string) Actor {
	h.tb.Helper()
	email := unique() + "@example.com"
	hash, err := cheapHash()
	require.NoError(h.tb, err)
	h.Exec(`WITH actor AS (INSERT INTO community.actors (id, kind, name) VALUES ($1, 'person', $2) RETURNING id)
		INSERT INTO community.users (id, email, password_hash, handle) SELECT id, $3, $4, community.free_handle($2) FROM actor`,
		events.NewID(), name, email, hash)
	return h.SignIn(email)
}

// SignIn opens an account that has [Password].
func (h *Hamlet) SignIn(email string) Actor {
	h.tb.Helper()
	signIn, err := h.Accounts.SignIn(h.tb.Context(), &communityv1.SignInRequest{Email: email, Password: Password})
	require.NoError(h.tb, err)
	return Actor{ID: signIn.GetUser().GetId(), Email: email, Key: signIn.GetToken(), Ctx: h.As(signIn.GetToken())}
}

// Operator bootstraps a new operator, who acts with an `api` key.
func (h *Hamlet) Operator() Actor {
	h.tb.Helper()
	operator, err := community.Bootstrap(h.tb.Context(), slog.New(slog.DiscardHandler), h.DatabaseURL, unique()+"@example.com")
	require.NoError(h.tb, err)
	me, err := h.Accounts.GetMe(h.As(operator.Key), &communityv1.GetMeRequest{})
	require.NoError(h.tb, err)
	return Actor{ID: me.GetId(), Email: operator.Email, Key: operator.Key, Ctx: h.As(operator.Key)}
}

// WithKey is the same person, acting with a new key of the scope "api" or "network".
func (h *Hamlet) WithKey(person Actor, scope string) Actor {
	h.tb.Helper()
	key, err := h.Accounts.CreateUserKey(person.Ctx, &communityv1.CreateUserKeyRequest{Scopes: []string{scope}})
	require.NoError(h.tb, err)
	person.Key = key.GetKey()
	person.Ctx = h.As(key.GetKey())
	return person
}

// Community is a community, with shortcuts for filling it.
type Community struct {
	ID    string
	Slug  string
	Owner Actor

	h *Hamlet
}

// Community creates a public community, owned by a new person.
func (h *Hamlet) Community(slug string) Community {
	h.tb.Helper()
	owner := h.Person("Owner")
	created, err := h.Communities.CreateCommunity(owner.Ctx, &communityv1.CreateCommunityRequest{Slug: slug, Visibility: "public"})
	require.NoError(h.tb, err)
	return Community{ID: created.GetId(), Slug: slug, Owner: owner, h: h}
}

// Update changes the community's settings.
func (c Community) Update(req *communityv1.UpdateCommunityRequest) {
	c.h.tb.Helper()
	req.Community = c.Slug
	_, err := c.h.Communities.UpdateCommunity(c.Owner.Ctx, req)
	require.NoError(c.h.tb, err)
}

// Member has a new person join the community, which must be public, and gives them a role.
func (c Community) Member(role string) Actor {
	c.h.tb.Helper()
	person := c.h.Person("A " + role)
	_, err := c.h.Members.PutMember(person.Ctx, &communityv1.PutMemberRequest{Community: c.Slug, UserId: person.ID})
	require.NoError(c.h.tb, err)
	_, err = c.h.Members.PutMember(c.Owner.Ctx, &communityv1.PutMemberRequest{Community: c.Slug, UserId: person.ID, Role: role})
	require.NoError(c.h.tb, err)
	return person
}

// Agent creates an agent, named "helper" unless the request says otherwise, and a key for it.
func (c Community) Agent(req *communityv1.CreateAgentRequest) Actor {
	c.h.tb.Helper()
	return c.agentBy(c.Owner, req)
}

// PersonalAgent belongs to a member, and has every scope.
func (c Community) PersonalAgent(owner Actor) Actor {
	c.h.tb.Helper()
	return c.agentBy(owner, &communityv1.CreateAgentRequest{Personal: true, Scopes: apischema.Scopes()})
}

func (c Community) agentBy(creator Actor, req *communityv1.CreateAgentRequest) Actor {
	c.h.tb.Helper()
	req.Community = c.Slug
	req.Name = cmp.Or(req.GetName(), "helper")
	agent, err := c.h.Agents.CreateAgent(creator.Ctx, req)
	require.NoError(c.h.tb, err)
	key, err := c.h.Agents.CreateAgentKey(creator.Ctx, &communityv1.CreateAgentKeyRequest{Community: c.Slug, Id: agent.GetId()})
	require.NoError(c.h.tb, err)
	return Actor{ID: agent.GetId(), Key: key.GetKey(), Ctx: c.h.As(key.GetKey())}
}

// TrustedAgent has every scope, and never waits for a person.
func (c Community) TrustedAgent() Actor {
	c.h.tb.Helper()
	return c.Agent(&communityv1.CreateAgentRequest{Scopes: apischema.Scopes(), AutoApprove: apischema.GatedScopes()})
}

// GatedAgent has every scope, and its writes are held.
func (c Community) GatedAgent() Actor {
	c.h.tb.Helper()
	return c.Agent(&communityv1.CreateAgentRequest{Scopes: apischema.Scopes()})
}

// RestrictedCategory creates a category that only moderators and these members may see.
// Its group has the same slug.
func (c Community) RestrictedCategory(slug string, members ...Actor) {
	c.h.tb.Helper()
	_, err := c.h.Groups.CreateGroup(c.Owner.Ctx, &communityv1.CreateGroupRequest{Community: c.Slug, Slug: slug})
	require.NoError(c.h.tb, err)
	for _, member := range members {
		_, err := c.h.Groups.PutGroupMember(c.Owner.Ctx, &communityv1.PutGroupMemberRequest{
			Community: c.Slug, Slug: slug, UserId: member.ID,
		})
		require.NoError(c.h.tb, err)
	}
	_, err = c.h.Communities.CreateCategory(c.Owner.Ctx, &communityv1.CreateCategoryRequest{
		Community: c.Slug, Slug: slug, Groups: []string{slug},
	})
	require.NoError(c.h.tb, err)
}
