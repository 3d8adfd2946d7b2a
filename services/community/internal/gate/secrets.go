package gate

import (
	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/text/secrets"
)

// screen applies the community's setting for secrets to the text that a draft would publish.
func (s *submission) screen() error {
	setting := s.caller.GetCommunity().GetSecrets()
	byAgent := s.caller.IsAgent() || s.rule.Network
	if setting == secrets.Off || setting == secrets.Hold && !byAgent || !writesText(s.draft) {
		return nil
	}
	found := secrets.InDraft(s.draft)
	if len(found) > 0 && setting == secrets.Reject {
		return apierr.Invalid(found[0].GetField(), "%s", secrets.Refusal(found[0]))
	}
	s.hasSecrets = len(found) > 0
	return nil
}
