package provisioning

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/users"
)

const (
	maxAttributeChars = 256
	maxNameChars      = 100
)

// tidy validates the attributes, and normalizes the address. The RPC's own validation cannot, or it would refuse a deactivation too.
func tidy(a *communityv1.ProvisionedAttributes) error {
	for name, value := range map[string]string{
		"userName":        a.GetUserName(),
		"externalId":      a.GetExternalId(),
		"displayName":     a.GetDisplayName(),
		"name.givenName":  a.GetGivenName(),
		"name.familyName": a.GetFamilyName(),
	} {
		if utf8.RuneCountInString(value) > maxAttributeChars {
			return apierr.Invalid(name, "must be at most %d characters", maxAttributeChars)
		}
	}
	if input.IsBlank(a.GetUserName()) {
		return apierr.Invalid("userName", "is required")
	}
	a.UserName = new(strings.TrimSpace(a.GetUserName()))
	address := users.NormalizeAddress(a.GetEmail())
	if address == "" && a.GetEmail() != "" {
		return apierr.Invalid("emails", "must have a valid address")
	}
	a.Email = &address
	return nil
}

// accountName is the name under which the person's posts are shown.
func accountName(a *communityv1.ProvisionedAttributes) string {
	// Names are public, and a user name is often an address.
	userName, _, _ := strings.Cut(a.GetUserName(), "@")
	name := cmp.Or(a.GetDisplayName(), strings.TrimSpace(a.GetGivenName()+" "+a.GetFamilyName()), userName)
	return users.FirstValidName(fmt.Sprintf("%.*s", maxNameChars, name))
}
