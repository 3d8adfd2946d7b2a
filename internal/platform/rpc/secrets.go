package rpc

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/text/secrets"
)

// screenSecrets applies a community's setting to the writes that cannot be held. The gate applies it to the others.
func screenSecrets(ctx context.Context, c *call, next func(context.Context) error) error {
	setting := c.caller.GetCommunity().GetSecrets()
	if c.rule.ReadOnly || c.rule.Gated || setting != secrets.Reject && (setting != secrets.Hold || !c.caller.IsAgent()) {
		return next(ctx)
	}
	err := input.RewriteProse(c.request, func(text string) (string, string) {
		if setting == secrets.Hold {
			return secrets.Mask(text), ""
		}
		if found := secrets.InField("", text); len(found) > 0 {
			return text, secrets.Refusal(found[0])
		}
		return text, ""
	})
	if err != nil {
		return err
	}
	return next(ctx)
}
