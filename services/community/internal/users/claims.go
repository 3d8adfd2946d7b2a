package users

import (
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// These placeholders pass sign-up validation, so that one claim at a time can be validated.
const placeholderName, placeholderEmail, placeholderPassword = "New member", "member@example.com", "not a password"

// NormalizeAddress returns a provider's address as a sign-up would store it, or "" if a sign-up would refuse it.
func NormalizeAddress(email string) string {
	// Lower case would turn some other letters into ASCII, and so one domain into another.
	if strings.ContainsFunc(email, func(r rune) bool { return r > unicode.MaxASCII }) {
		return ""
	}
	account := &communityv1.SignUpRequest{Name: placeholderName, Email: email, Password: placeholderPassword}
	if input.Check(account) != nil {
		return ""
	}
	return account.GetEmail()
}

// FirstValidName skips invalid names instead of failing, since the person may not control what their provider sends.
func FirstValidName(candidates ...string) string {
	for _, candidate := range candidates {
		account := &communityv1.SignUpRequest{Name: candidate, Email: placeholderEmail, Password: placeholderPassword}
		if input.Check(account) == nil {
			return account.GetName()
		}
	}
	return placeholderName
}
