package accounts

import (
	"encoding/json"
	"strings"

	"github.com/hamlet/hamlet/internal/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// identity is what a provider says of a person. Only the subject tells who they are.
type identity struct {
	Subject       string          `json:"sub"`
	Name          string          `json:"name"`
	Username      string          `json:"preferred_username"`
	Email         string          `json:"email"`
	EmailVerified json.RawMessage `json:"email_verified"`
}

// verified allows for the providers that send the claim as a string.
func (i identity) verified() bool { return strings.Trim(string(i.EmailVerified), `"`) == "true" }

// profile passes over what a sign-up would refuse, since the person may have no say in what their provider sends.
func (i identity) profile() (name, email string) {
	const anyName, anyEmail, anyPassword = "New member", "member@example.com", "not a password"
	if account := (&communityv1.SignUpRequest{Name: anyName, Email: i.Email, Password: anyPassword}); input.Check(account) == nil {
		email = account.GetEmail()
	}
	// Names are public, and a username is often an address.
	username, _, _ := strings.Cut(i.Username, "@")
	for _, candidate := range []string{i.Name, username} {
		if account := (&communityv1.SignUpRequest{Name: candidate, Email: anyEmail, Password: anyPassword}); input.Check(account) == nil {
			return account.GetName(), email
		}
	}
	return anyName, email
}
