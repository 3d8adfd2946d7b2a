// Package stack runs Hamlet's parts: one by itself, or all in one process.
package stack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/hamlet/hamlet/gateway"
	"github.com/hamlet/hamlet/internal/rpc"
	"github.com/hamlet/hamlet/internal/settings"
	mcpbridge "github.com/hamlet/hamlet/mcp-bridge"
	"github.com/hamlet/hamlet/services/approvals"
	"github.com/hamlet/hamlet/services/community"
	"github.com/hamlet/hamlet/services/search"
	"github.com/hamlet/hamlet/services/webhook"
)

// RunPart serves one part on the listener until ctx ends and it has drained.
func RunPart(ctx context.Context, part settings.Part, s settings.Settings, log *slog.Logger, listener net.Listener) error {
	err := runPart(ctx, part, s, log.With("part", part), listener)
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return fmt.Errorf("%s: %w", part, err)
}

func runPart(ctx context.Context, part settings.Part, s settings.Settings, log *slog.Logger, listener net.Listener) error {
	defer listener.Close()
	at := rpc.Addresses{
		Community: s.Addresses[settings.Community], Search: s.Addresses[settings.Search],
		Approvals: s.Addresses[settings.Approvals], Webhook: s.Addresses[settings.Webhook],
	}
	switch part {
	case settings.Community:
		return community.Run(ctx, community.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			ApprovalsAddr: at.Approvals, OpenSignUp: s.OpenSignUp, OpenCreation: s.OpenCreation,
			OIDCIssuer: s.OIDCIssuer, OIDCClientID: s.OIDCClientID, OIDCClientSecret: s.OIDCClientSecret, NoPasswords: s.NoPasswords,
			ReadsPerMinute: s.ReadsPerMinute, WritesPerMinute: s.WritesPerMinute,
		}, listener)
	case settings.Search:
		return search.Run(ctx, search.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			CommunityAddr: at.Community, CacheBytes: s.SearchCacheMB << 20,
		}, listener)
	case settings.Approvals:
		return approvals.Run(ctx, approvals.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			Services: at,
		}, listener)
	case settings.Webhook:
		return webhook.Run(ctx, webhook.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			CommunityAddr: at.Community, EncryptionKey: s.WebhookEncryptionKey,
			AllowedRanges: s.WebhookAllowedRanges, RetrySchedule: s.WebhookRetrySchedule,
		}, listener)
	case settings.MCPBridge:
		return mcpbridge.Run(ctx, mcpbridge.Config{
			Log: log, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			Services: at,
		}, listener)
	case settings.Gateway:
		return gateway.Run(ctx, gateway.Config{
			Log: log, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL, TrustedProxies: s.TrustedProxies,
			Services: at, MCPBridgeAddr: s.Addresses[settings.MCPBridge],
		}, listener)
	default:
		return errors.New("no such part")
	}
}

// Migrate creates or upgrades every service's schema in one database.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	for _, migrate := range []func(context.Context, *slog.Logger, string) error{community.Migrate, search.Migrate, approvals.Migrate, webhook.Migrate} {
		if err := migrate(ctx, log, databaseURL); err != nil {
			return err
		}
	}
	return nil
}
