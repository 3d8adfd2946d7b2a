package web

import (
	"fmt"
	"sync"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/text/hidden"
	"github.com/hamlet/hamlet/internal/text/secrets"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// postedTexts are the form fields that others will read.
var postedTexts = []string{"title", "tags", "content", "solution", "note", "details", "reason"}

// secretsField is the visitor's answer to the warning: "mask" or "keep".
const secretsField = "secrets_choice"

// screenSecrets stops a form that has a secret, until the visitor has chosen what to do. If the community rejects them, the RPC does.
func (v *visit) screenSecrets() error {
	form := v.r.PostForm
	if v.slug() == "" || form.Get(secretsField) == "keep" || form.Has("mask_secrets") {
		return nil
	}
	var texts []string
	for _, name := range postedTexts {
		texts = append(texts, form.Get(name))
	}
	masker := sync.OnceValue(func() secrets.Masker { return secrets.MaskerOf(texts...) })
	for _, name := range postedTexts {
		if isUntouched(form, name) {
			continue
		}
		text := form.Get(name)
		if form.Get(secretsField) == "mask" && form.Has(name) {
			form.Set(name, masker().Mask(text))
			continue
		}
		for _, found := range secrets.Find(text) {
			v.FoundSecrets = append(v.FoundSecrets, fmt.Sprintf("%s (%s)", shorten(text[found.Start:found.End], 40), found.Kind))
		}
	}
	if len(v.FoundSecrets) == 0 {
		return nil
	}
	community, err := v.site.communities.GetCommunity(v.ctx, &communityv1.GetCommunityRequest{Community: v.slug()})
	if err != nil || community.GetSecrets() != secrets.Hold {
		v.FoundSecrets = nil
		return nil //nolint:nilerr // The form's own RPC gives the error.
	}
	v.FoundSecrets = v.FoundSecrets[:min(len(v.FoundSecrets), 10)]
	return apierr.New(apierr.InvalidRequest, "Nothing is posted yet, because this seems to have a password or a key in it.")
}

// markSecrets cuts a text into pieces, of which the secrets have a kind.
func markSecrets(text string) (pieces []hidden.Piece) {
	var done int
	for _, found := range secrets.Find(text) {
		pieces = append(pieces, hidden.Piece{Text: text[done:found.Start]}, hidden.Piece{Kind: "secret", Text: text[found.Start:found.End]})
		done = found.End
	}
	return append(pieces, hidden.Piece{Text: text[done:]})
}
