package accounts

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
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

// These placeholders pass sign-up validation, so that one claim at a time can be validated.
const placeholderName, placeholderEmail, placeholderPassword = "New member", "member@example.com", "not a password"

// address is empty if a sign-up would refuse it.
func (i identity) address() string {
	// Lower case would turn some other letters into ASCII, and so one domain into another.
	if strings.ContainsFunc(i.Email, func(r rune) bool { return r > unicode.MaxASCII }) {
		return ""
	}
	account := &communityv1.SignUpRequest{Name: placeholderName, Email: i.Email, Password: placeholderPassword}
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

// displayName skips invalid names instead of failing, since the person may not control what their provider sends.
func (i identity) displayName() string {
	// Names are public, and a username is often an address.
	username, _, _ := strings.Cut(i.Username, "@")
	for _, candidate := range []string{i.Name, username} {
		account := &communityv1.SignUpRequest{Name: candidate, Email: placeholderEmail, Password: placeholderPassword}
		if input.Check(account) == nil {
			return account.GetName()
		}
	}
	return placeholderName
}
