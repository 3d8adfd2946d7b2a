package authz

import (
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// The roles that a member can have, in order of power.
const (
	Member    = apiv1.Role_ROLE_MEMBER
	Moderator = apiv1.Role_ROLE_MODERATOR
	Admin     = apiv1.Role_ROLE_ADMIN
	Owner     = apiv1.Role_ROLE_OWNER
)

// RoleName is a role as the API and the database spell it: "moderator".
func RoleName(role apiv1.Role) string {
	return strings.ToLower(strings.TrimPrefix(role.String(), "ROLE_"))
}

// ParseRole reverses RoleName. An unknown name ranks below every role.
func ParseRole(name string) apiv1.Role {
	return apiv1.Role(apiv1.Role_value["ROLE_"+strings.ToUpper(name)])
}

// CheckGrant refuses to let a caller give anyone a role above their own.
func (c Caller) CheckGrant(role apiv1.Role) error {
	if !c.AtLeast(role) {
		return apierr.New(apierr.Forbidden, "Nobody may grant a role above their own.")
	}
	return nil
}

// WithArticle prefixes a role's name with "a" or "an".
func WithArticle(role string) string {
	if role == "admin" || role == "owner" {
		return "an " + role
	}
	return "a " + role
}
