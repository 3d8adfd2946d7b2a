// Package authz decides whether a caller may make a call, from the rule that
// the RPC declares in its proto.
package authz

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/hamlet/hamlet/internal/api/apischema"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

const defaultDeadline = 15 * time.Second

// Rule is what an RPC declares, with the defaults filled in.
type Rule struct {
	Method      protoreflect.MethodDescriptor
	Role        apiv1.Role
	Scope       string
	OrScope     string
	Gated       bool
	Operators   bool
	Requesters  bool
	Network     bool
	Budget      apiv1.Budget
	Deadline    time.Duration
	ReadOnly    bool
	LongPoll    bool // a call may wait for something to happen
	InCommunity bool // its request always names a community
}

// IsInternal reports whether only Hamlet's own components may make the call.
func (r Rule) IsInternal() bool { return r.Role == apiv1.Role_ROLE_SERVICE }

// Rules has the rule of each RPC that declares one, by "/package.Service/Method". Callers must not change it.
var Rules = sync.OnceValue(func() map[string]Rule {
	rules := map[string]Rule{}
	for _, method := range apischema.Methods() {
		if rule, err := RuleOf(method); err == nil {
			rules[apischema.FullMethod(method)] = rule
		}
	}
	return rules
})

// RuleOf returns the rule that a method declares. Declaring none is an error.
func RuleOf(method protoreflect.MethodDescriptor) (Rule, error) {
	options, _ := method.Options().(*descriptorpb.MethodOptions)
	declared := apischema.RuleOf(method)
	if declared.GetRole() == apiv1.Role_ROLE_UNSPECIFIED {
		return Rule{}, fmt.Errorf("%s does not declare who may call it", method.FullName())
	}
	readOnly := options.GetIdempotencyLevel() == descriptorpb.MethodOptions_NO_SIDE_EFFECTS
	budget := apiv1.Budget_BUDGET_WRITES
	if readOnly {
		budget = apiv1.Budget_BUDGET_READS
	}
	return Rule{
		Method:      method,
		Role:        declared.GetRole(),
		Scope:       declared.GetScope(),
		OrScope:     declared.GetOrScope(),
		Gated:       declared.GetGated(),
		Operators:   declared.GetOperators(),
		Requesters:  declared.GetRequesters(),
		Network:     declared.GetNetwork(),
		Budget:      cmp.Or(declared.GetBudget(), budget),
		Deadline:    cmp.Or(time.Duration(declared.GetDeadlineSeconds())*time.Second, defaultDeadline),
		ReadOnly:    readOnly,
		LongPoll:    method.Input().Fields().ByName("wait_seconds") != nil,
		InCommunity: method.Input().Fields().ByName("community") != nil && !declared.GetNetwork(),
	}, nil
}

type ruleKey struct{}

// WithRule stores the call's rule, so that a write can check its caller again after waiting for a lock.
func WithRule(ctx context.Context, r Rule) context.Context {
	return context.WithValue(ctx, ruleKey{}, r)
}

// RuleFrom returns that rule, if the context is an RPC's.
func RuleFrom(ctx context.Context) (Rule, bool) {
	r, ok := ctx.Value(ruleKey{}).(Rule)
	return r, ok
}
