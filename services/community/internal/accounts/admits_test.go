package accounts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Google is recognized by its issuer URL, which no test server can have, so this is a unit test.
func TestGoogleVouchesOnlyForTheDomainsThatItHosts(t *testing.T) {
	t.Parallel()
	google := &Provider{Issuer: googleIssuer, AllowedDomains: []string{"example.com", "gmail.com"}}
	assert.True(t, google.admits(identity{Email: "a@example.com", EmailVerified: claimTrue, HostedDomain: "example.com"}))
	assert.True(t, google.admits(identity{Email: "a@gmail.com", EmailVerified: claimTrue}))
	assert.False(t, google.admits(identity{Email: "a@example.com", EmailVerified: claimTrue}), "a personal account with a work address")
}

func TestWildcardAdmitsEveryoneAndEmptyListNobody(t *testing.T) {
	t.Parallel()
	assert.True(t, (&Provider{AllowedDomains: []string{"*"}}).admits(identity{}))
	assert.False(t, (&Provider{}).admits(identity{Email: "a@example.com", EmailVerified: claimTrue}))
}
