package accounts

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/services/community/internal/admission"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const googleIssuer = "https://accounts.google.com"

// enrol creates the account of an identity at its first sign-in.
func (s *Service) enrol(ctx context.Context, tx *write.Tx, who identity, inviteToken string) (userID string, err error) {
	// This comes first, so that an outsider cannot learn which addresses have accounts.
	invited, err := s.checkAdmission(ctx, tx, who, inviteToken)
	if err != nil {
		return "", err
	}
	if err := s.checkAddressIsFree(ctx, tx, who.address()); err != nil {
		return "", err
	}
	user, err := users.Create(ctx, tx, who.displayName(), db.InsertUserParams{Email: who.verifiedAddress(), EmailVerified: true})
	if err != nil {
		return "", err
	}
	ctx = actingAs(ctx, user)
	tx.Audit(ctx, "user.created", user.GetId(), nil)
	if invited {
		if _, err := admission.Redeem(ctx, tx, inviteToken, user.GetId(), user.GetName()); err != nil {
			return "", err
		}
	}
	return user.GetId(), s.connect(ctx, tx, who, user.GetId())
}

// checkAdmission refuses someone who may not have an account, and reports whether they hold a live invitation.
func (s *Service) checkAdmission(ctx context.Context, tx *write.Tx, who identity, inviteToken string) (invited bool, err error) {
	admitted := s.OpenSignUp || s.Provider.admits(who)
	if inviteToken != "" {
		_, err := admission.FindInvite(ctx, tx.Queries, inviteToken, "")
		if admitted && errors.Is(err, admission.ErrInvalidInvite) {
			return false, nil
		}
		return err == nil, err
	}
	if admitted {
		return false, nil
	}
	if who.userInfoFailed && len(s.Provider.AllowedDomains) > 0 {
		return false, apierr.New(apierr.Forbidden, "The single sign-on provider failed to confirm your email address. Try again soon.")
	}
	s.Provider.Log.InfoContext(ctx, "single sign-on refused a new account: no invitation, and not in HAMLET_OIDC_ALLOWED_DOMAINS",
		"domain", domainOf(who.address()), "verified", who.verification() == claimTrue, "hd", who.HostedDomain)
	return false, apierr.New(apierr.Forbidden,
		"You have no account here yet, and need an invitation to create one. Ask an admin of your community for one.")
}

// admits reports whether the identity may have an account without an invitation.
func (p *Provider) admits(who identity) bool {
	allowed := func(domain string) bool { return slices.Contains(p.AllowedDomains, domain) }
	domain := domainOf(who.verifiedAddress())
	switch {
	case allowed("*"):
		return true
	case !allowed(domain):
		return false
	case who.HostedDomain != "":
		return allowed(strings.ToLower(who.HostedDomain))
	default:
		// A personal Google account can have any address, which stays verified after its holder has lost the mailbox.
		return p.Issuer != googleIssuer || domain == "gmail.com" || domain == "googlemail.com"
	}
}

func domainOf(address string) string {
	_, domain, _ := strings.Cut(address, "@")
	return domain
}

// checkAddressIsFree refuses an address that an account already has.
// Linking the identity to that account would be unsafe, because someone else may have made it, and still have its password or keys.
func (s *Service) checkAddressIsFree(ctx context.Context, tx *write.Tx, email string) error {
	_, err := tx.FindUserByEmail(ctx, email)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	case s.NoPasswords:
		return apierr.New(apierr.Conflict,
			"Another account already has the address %s, and passwords are turned off. Ask an operator for help.", email)
	default:
		return apierr.New(apierr.Conflict, "An account already has the address %s. "+
			"If it is yours, sign in with its password, and connect single sign-on from your account page.", email)
	}
}
