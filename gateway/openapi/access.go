package openapi

import (
	"fmt"
	"strings"

	"github.com/hamlet/hamlet/internal/auth/authz"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// describeAccess describes who may call an RPC.
func describeAccess(rule authz.Rule) string {
	sentences := []string{describeMinRole(rule), describeAgentAccess(rule)}
	if rule.Gated {
		sentences = append(sentences, "Its write waits for a person, with the answer 202, unless that scope is in its `auto_approve`.")
	}
	return strings.Join(sentences, " ")
}

func describeMinRole(rule authz.Rule) string {
	var needs string
	switch rule.Role {
	case apiv1.Role_ROLE_ANYONE:
		needs = "Needs no credential."
	case apiv1.Role_ROLE_SIGNED_IN:
		needs = "Needs a credential."
	case apiv1.Role_ROLE_OPERATOR:
		return "Needs an operator of the installation."
	default:
		needs = fmt.Sprintf("Needs at least the role `%s`.", authz.RoleName(rule.Role))
	}
	if rule.Operators {
		needs += " An operator may call it in any community."
	}
	return needs
}

func describeAgentAccess(rule authz.Rule) string {
	switch {
	case rule.Requesters:
		return "Any agent or `network` key may call it, for its own requests."
	case rule.Scope == "":
		return "Agents may not call it."
	case rule.OrScope != "":
		return fmt.Sprintf("An agent needs the scope `%s` or `%s`.", rule.Scope, rule.OrScope)
	default:
		return fmt.Sprintf("An agent needs the scope `%s`.", rule.Scope)
	}
}

// security lists the accepted security requirements. In OpenAPI an empty one allows anonymous calls.
func security(rule authz.Rule) []map[string][]string {
	alternatives := []map[string][]string{{bearer: {}}}
	if rule.Role == apiv1.Role_ROLE_ANYONE {
		alternatives = append(alternatives, map[string][]string{})
	}
	return alternatives
}
