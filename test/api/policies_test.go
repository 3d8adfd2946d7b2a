package api_test

import (
	"maps"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// kind is a kind of caller, relative to the community that a call names.
type kind string

const (
	nobody    kind = "no credential"
	nonMember kind = "non-member"
	banned    kind = "banned admin"
	member    kind = "member"
	moderator kind = "moderator"
	admin     kind = "admin"
	owner     kind = "owner"
	operator  kind = "operator who is no member"

	trustedAgent   kind = "agent with auto_approve"
	heldAgent      kind = "agent without auto_approve"
	moderatorAgent kind = "moderator agent"
	unscopedAgent  kind = "agent with every other scope"
	personalAgent  kind = "moderator's personal agent"
	networkKey     kind = "owner's network key"

	foreignBanned    kind = "person banned elsewhere"
	foreignMember    kind = "member elsewhere"
	foreignModerator kind = "moderator elsewhere"
	foreignAdmin     kind = "admin elsewhere"
	foreignOwner     kind = "owner elsewhere"

	foreignAgent          kind = "agent elsewhere"
	foreignModeratorAgent kind = "moderator agent elsewhere"
	foreignUnscopedAgent  kind = "agent elsewhere with no scope"
	foreignNetworkKey     kind = "network key of an owner elsewhere"
)

var (
	members       = []kind{member, moderator, admin, owner}
	nonMembers    = []kind{nonMember, operator, foreignBanned, foreignMember, foreignModerator, foreignAdmin, foreignOwner}
	people        = slices.Concat(members, nonMembers, []kind{banned})
	agents        = []kind{trustedAgent, heldAgent, moderatorAgent, unscopedAgent, personalAgent}
	foreignAgents = []kind{foreignAgent, foreignModeratorAgent, foreignUnscopedAgent}
	networkKeys   = []kind{networkKey, foreignNetworkKey}
	mayRequest    = slices.Concat(people, agents, networkKeys)
	everyKind     = slices.Concat([]kind{nobody}, people, agents, foreignAgents, networkKeys)
)

const allowed apierr.Code = "allowed"

// The policies restate the documented rules. They must never be derived from what the protos declare.
var (
	internalOnly = policy{internal: true}.answer(apierr.Forbidden, everyKind...)
	closed       = policy{}.answer(apierr.Forbidden, everyKind...).answer(apierr.Unauthenticated, nobody)

	// For calls that name no community.
	operatorsOnly = closed.allow(operator)
	anyAccount    = closed.allow(people...)
	anyPerson     = anyAccount.allow(nobody)
	holderOnly    = closed.answer(apierr.NotFound, people...)

	// For calls in a community.
	closedHere     = closed.answer(apierr.NotFound, foreignAgents...)
	ownersOnly     = closedHere.allow(owner)
	adminsOnly     = ownersOnly.allow(admin)
	moderatorsOnly = adminsOnly.allow(moderator)
	membersOnly    = moderatorsOnly.allow(member)
	readers        = closedHere.allow(people...).allow(nobody)
	watchers       = closedHere.allow(people...)

	// The community's network is open.
	networkReaders = policy{decisions: anyPerson.allow(networkKeys...).decisions, network: true}
	networkWriters = networkReaders.answer(apierr.Unauthenticated, nobody).answer(apierr.Forbidden, banned)

	// The category is restricted to a group of the member, the trusted agent and the banned admin.
	insiders = readers.orScope("community:read").
			answer(apierr.NotFound, people...).
			answer(apierr.NotFound, nobody, heldAgent, personalAgent).
			allow(members...)
	insideWatchers = closedHere.answer(apierr.NotFound, nonMembers...).allow(members...)

	// The owner and the member are in the conversation.
	participantsRead  = closedHere.answer(apierr.NotFound, people...).allow(owner, member)
	participantsWrite = participantsRead.answer(apierr.Forbidden, banned)
	participantsFlag  = membersOnly.orScope("content:flag").
				answer(apierr.NotFound, moderator, admin, trustedAgent, heldAgent, moderatorAgent, personalAgent)

	// The requester is the caller, or else the held agent.
	reviewersOnly         = moderatorsOnly.forRequesters()
	anyRequester          = reviewersOnly.allow(mayRequest...)
	requesterAndReviewers = reviewersOnly.answer(apierr.NotFound, mayRequest...).allow(heldAgent, moderator, admin, owner)

	// The personal agent belongs to someone who is none of the callers.
	adminsAndItsOwner = adminsOnly.answer(apierr.NotFound, member, moderator)
)

// policy is the decision for each kind of caller, where the community is public.
type policy struct {
	decisions map[kind]apierr.Code
	scope     string
	internal  bool
	network   bool
	global    bool // The call names no community, so visibility changes nothing.

	operatorsInPrivate bool // Operators may call it even in a private community.
	admitsNetworkKeys  bool // Network keys are not refused before the community is looked up.
}

func (p policy) answer(code apierr.Code, kinds ...kind) policy {
	decisions := map[kind]apierr.Code{}
	maps.Copy(decisions, p.decisions)
	for _, k := range kinds {
		decisions[k] = code
	}
	p.decisions = decisions
	return p
}

func (p policy) allow(kinds ...kind) policy { return p.answer(allowed, kinds...) }

func (p policy) orScope(scope string) policy {
	p.scope = scope
	return p.allow(trustedAgent, heldAgent, moderatorAgent, personalAgent)
}

func (p policy) orGatedScope(scope string) policy {
	return p.orScope(scope).answer(apierr.ApprovalRequired, heldAgent, personalAgent)
}

func (p policy) orOperators() policy {
	p.operatorsInPrivate = true
	return p.allow(operator)
}

func (p policy) forRequesters() policy {
	p.admitsNetworkKeys = true
	return p
}

func (p policy) everywhere() policy {
	p.global = true
	return p
}

func (p policy) inPublic(k kind) apierr.Code { return p.decisions[k] }

// inPrivate is the decision in a private community, which exists only for its members and
// agents. An outsider gets another answer only if it is the same for every slug.
func (p policy) inPrivate(k kind) apierr.Code {
	public := p.decisions[k]
	switch {
	case p.global, p.network && (public == apierr.Unauthenticated || slices.Contains(slices.Concat(agents, foreignAgents), k)):
		return public
	case p.network:
		return apierr.NotFound
	case slices.Contains(members, k), slices.Contains(agents, k), k == operator && p.operatorsInPrivate:
		return public
	case p.internal, public == apierr.Unauthenticated, slices.Contains(networkKeys, k) && !p.admitsNetworkKeys:
		return public
	default:
		return apierr.NotFound
	}
}
