package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

func TestEveryRPCHasARow(t *testing.T) {
	t.Parallel()
	assert.Len(t, rpcs, len(apischema.Methods()), "rows and OpenAPI's operations go by an RPC's short name, so no two may share one")
	for name := range rpcs {
		assert.True(t, slices.ContainsFunc(table, func(r row) bool { return r.rpc == name }), "%s needs a row in the table", name)
	}
	for _, r := range table {
		assert.NotNil(t, rpcs[r.rpc], "the table has a row for %s, which is no RPC", r.rpc)
	}
}

func TestEveryCallerInAPublicCommunity(t *testing.T) {
	t.Parallel()
	s := newWorld(t).newScene("public")
	for _, r := range rowsWhere(concernsCommunity) {
		s.check(r, r.policy.inPublic)
	}
}

func TestEveryCallerInAPrivateCommunity(t *testing.T) {
	t.Parallel()
	s := newWorld(t).newScene("private")
	for _, r := range rowsWhere(concernsCommunity) {
		s.check(r, r.policy.inPrivate)
	}
}

func TestEveryCallerOutsideCommunities(t *testing.T) {
	t.Parallel()
	s := newWorld(t).newScene("private")
	for _, r := range rowsWhere(func(method protoreflect.MethodDescriptor) bool { return !concernsCommunity(method) }) {
		s.check(r, r.policy.inPublic)
	}
}

// concernsCommunity includes the network's RPCs, which find the community from a thread's id.
func concernsCommunity(method protoreflect.MethodDescriptor) bool {
	return namesCommunity(method) || method.Parent().Name() == "NetworkService"
}

func rowsWhere(keep func(protoreflect.MethodDescriptor) bool) []row {
	return slices.DeleteFunc(slices.Clone(table), func(r row) bool { return rpcs[r.rpc] == nil || !keep(rpcs[r.rpc]) })
}

// check makes a row's call as every kind of caller, over every transport.
func (s *scene) check(r row, want func(kind) apierr.Code) {
	s.run(r.rpc, func(t *testing.T) {
		for _, k := range everyKind {
			transports := s.transportsFor(rpcs[r.rpc])
			s.addMCP(transports, rpcs[r.rpc], s.caller(k, r.policy.scope).Key)
			for name, invoke := range transports {
				caller := s.caller(k, r.policy.scope)
				if r.rpc == "SignOut" && slices.Contains(people, k) {
					caller.Key = s.do("SignIn", `{"email": %q, "password": "$password"}`, caller.Email).Get("token").Str
				}
				_, err := invoke(caller.Key, s.newCall(r.rpc, s.fill(r.request, caller)))
				assert.Equal(t, want(k), decision(err), "%s over %s, with %s: %v", k, name, r.request, err)
				if err == nil && writes(rpcs[r.rpc]) {
					s.restore(r.rpc, k)
				}
			}
		}
	})
}

// addMCP adds the RPC's tool, if it has one. A community's tools take only agent keys.
func (s *scene) addMCP(transports map[string]transport, method protoreflect.MethodDescriptor, key string) {
	tool := apischema.ToolOf(method).GetName()
	onNetwork := apischema.RuleOf(method).GetNetwork()
	if tool == "" || !onNetwork && !strings.HasPrefix(key, origin.AgentKeyPrefix) {
		return
	}
	transports["MCP"] = func(key string, c call) ([]byte, error) {
		path := "/mcp"
		if !onNetwork {
			path = "/c/" + s.slug + "/mcp"
			delete(c.fields, "community")
		}
		got := s.rawTool(path, key, tool, c.fields)
		return got.body, got.err
	}
}

func writes(method protoreflect.MethodDescriptor) bool {
	options, _ := method.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel() != descriptorpb.MethodOptions_NO_SIDE_EFFECTS
}
