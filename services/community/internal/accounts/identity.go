package accounts

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// identity is what a provider says of a person. Only the subject tells who they are.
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

	userInfoFailed bool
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

// These pass a sign-up's rules, so that one claim at a time can be held to them.
const anyName, anyEmail, anyPassword = "New member", "member@example.com", "not a password"

// address is empty if a sign-up would refuse it.
func (i identity) address() string {
	// Lower case would turn some other letters into ASCII, and so one domain into another.
	if strings.ContainsFunc(i.Email, func(r rune) bool { return r > unicode.MaxASCII }) {
		return ""
	}
	account := &communityv1.SignUpRequest{Name: anyName, Email: i.Email, Password: anyPassword}
	if input.Check(account) != nil {
		return ""
	}
	return account.GetEmail()
}

func (i identity) verifiedAddress() string {
	if i.verification() != claimTrue {
		return ""
	}
	return i.address()
}

// displayName passes over what a sign-up would refuse, since the person may have no say in what their provider sends.
func (i identity) displayName() string {
	// Names are public, and a username is often an address.
	username, _, _ := strings.Cut(i.Username, "@")
	for _, candidate := range []string{i.Name, username} {
		account := &communityv1.SignUpRequest{Name: candidate, Email: anyEmail, Password: anyPassword}
		if input.Check(account) == nil {
			return account.GetName()
		}
	}
	return anyName
}
