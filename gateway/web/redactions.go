package web

import (
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const redactionsPath = adminPath + "/redactions"

func (s *site) redactionRoutes() {
	s.pageWithForm(redactionsPath, needs("admin", s.redactPage), func(v *visit) (outcome, error) {
		redaction, err := submit(v, s.redactions.CreateRedaction)
		return outcome{Next: v.In("admin", "redactions", redaction.GetId().GetValue())}, err
	})
	s.page(redactionsPath+"/{id}", func(v *visit) error {
		redaction, err := fetch(v, s.redactions.GetRedaction)
		if redaction.GetStatus() == "running" {
			v.w.Header().Set("Refresh", "5")
		}
		return render(v, "redaction", "Redaction", redaction, err)
	})
}

// redactPage shows a dry run of the text that was sent, which is never put in a URL.
func (s *site) redactPage(v *visit) error {
	var found *communityv1.Redaction
	if v.r.PostForm.Has("preview") {
		var err error
		found, err = s.redactions.CreateRedaction(v.ctx, &communityv1.CreateRedactionRequest{
			Community: v.slug(), Text: v.r.PostForm.Get("text"), DryRun: true,
		})
		if err != nil {
			v.refuse(err)
		}
	}
	return render(v, "redact", "Redact", found)
}

func (s *site) eraseOwnAccount(v *visit) (outcome, error) {
	if !strings.EqualFold(strings.TrimSpace(v.r.PostForm.Get("confirm")), "erase") {
		return outcome{}, apierr.Invalid("confirm", `must be "erase"`)
	}
	_, err := submit(v, s.redactions.EraseUser)
	return outcome{Next: "/", Notice: succeeded("Your account is erased."), SignIn: &signIn{}}, err
}
