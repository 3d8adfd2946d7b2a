package accounts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/community/internal/users"
)

// identity holds a provider's claims about a person. Only the subject identifies them.
type identity struct {
	Subject       string    `json:"sub"`
	Name          string    `json:"name"`
	Username      string    `json:"preferred_username"`
	Email         string    `json:"email"`
	EmailVerified boolClaim `json:"email_verified"`
	// DomainOwnerVerified is what Entra ID sends in place of EmailVerified.
	DomainOwnerVerified boolClaim `json:"xms_edov"`
	// HostedDomain is the Google Workspace domain that manages the account.
	HostedDomain string `json:"hd"`

	// groups is nil if the provider did not send the claim that names them.
	groups         []string
	userInfoFailed bool
}

// claimSource is an ID token or a response from the userinfo endpoint.
type claimSource interface{ Claims(into any) error }

// read adds the source's claims to the identity. groupsClaim may be empty.
func (i *identity) read(source claimSource, groupsClaim string) error {
	if err := source.Claims(i); err != nil || groupsClaim == "" {
		return err
	}
	var claims map[string]json.RawMessage
	if err := source.Claims(&claims); err != nil {
		return err
	}
	// Some providers send a single group as a string.
	var list []string
	var single string
	switch claim := claims[groupsClaim]; {
	case json.Unmarshal(claim, &list) == nil && list != nil:
		i.groups = list
	case json.Unmarshal(claim, &single) == nil && single != "":
		i.groups = []string{single}
	}
	// Postgres cannot store a NUL, and no group here can name one.
	i.groups = slices.DeleteFunc(i.groups, func(group string) bool { return strings.ContainsRune(group, 0) })
	return nil
}

// boolClaim is a boolean that a provider may leave out, or send as a string or a number.
type boolClaim int

const (
	claimAbsent boolClaim = iota
	claimFalse
	claimTrue
)

func (c *boolClaim) UnmarshalJSON(value []byte) error {
	switch strings.ToLower(strings.Trim(string(value), `"`)) {
	case "null":
	case "true", "1":
		*c = claimTrue
	default:
		*c = claimFalse
	}
	return nil
}

func (i identity) verification() boolClaim { return cmp.Or(i.EmailVerified, i.DomainOwnerVerified) }

func (i identity) address() string { return users.NormalizeAddress(i.Email) }

func (i identity) verifiedAddress() string {
	if i.verification() != claimTrue {
		return ""
	}
	return i.address()
}

func (i identity) displayName() string {
	// Names are public, and a username is often an address.
	username, _, _ := strings.Cut(i.Username, "@")
	return users.FirstValidName(i.Name, username)
}
