// Package stack runs Hamlet's parts: one by itself, or all in one process.
package stack

import (
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/hamlet/hamlet/gateway"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/settings"
	mcpbridge "github.com/hamlet/hamlet/mcp-bridge"
	"github.com/hamlet/hamlet/services/approvals"
	"github.com/hamlet/hamlet/services/community"
	"github.com/hamlet/hamlet/services/search"
	"github.com/hamlet/hamlet/services/webhook"
)

func runPart(ctx context.Context, part settings.Part, s settings.Settings, node rpc.Node, listener net.Listener) error {
	at := rpc.Addresses{
		Community: s.Addresses[settings.Community], Search: s.Addresses[settings.Search],
		Approvals: s.Addresses[settings.Approvals], Webhook: s.Addresses[settings.Webhook],
	}
	if s.PoolSize > 0 {
		s.DatabaseURL = database.WithPoolSize(s.DatabaseURL, s.PoolSize)
	}
	switch part {
	case settings.Community:
		return community.Run(ctx, community.Config{
			Node: node, DatabaseURL: s.DatabaseURL, NATS: s.NATS, PublicURL: s.PublicURL,
			ApprovalsAddr: at.Approvals, OpenSignUp: s.OpenSignUp, OpenCreation: s.OpenCreation,
			OIDCIssuer: s.OIDCIssuer, OIDCClientID: s.OIDCClientID, OIDCClientSecret: s.OIDCClientSecret,
			OIDCAllowedDomains: s.OIDCAllowedDomains, NoPasswords: s.NoPasswords,
			ReadsPerMinute: s.ReadsPerMinute, WritesPerMinute: s.WritesPerMinute,
		}, listener)
	case settings.Search:
		return search.Run(ctx, search.Config{
			Node: node, DatabaseURL: s.DatabaseURL, NATS: s.NATS, PublicURL: s.PublicURL,
			CommunityAddr: at.Community, CacheBytes: s.SearchCacheMB << 20,
			Embedding: search.Embedding{Model: s.EmbeddingModel, URL: s.EmbeddingURL, APIKey: s.EmbeddingAPIKey},
		}, listener)
	case settings.Approvals:
		return approvals.Run(ctx, approvals.Config{
			Node: node, DatabaseURL: s.DatabaseURL, NATS: s.NATS, PublicURL: s.PublicURL,
			Services: at,
		}, listener)
	case settings.Webhook:
		return webhook.Run(ctx, webhook.Config{
			Node: node, DatabaseURL: s.DatabaseURL, NATS: s.NATS, PublicURL: s.PublicURL,
			CommunityAddr: at.Community, EncryptionKey: s.WebhookEncryptionKey,
			AllowedRanges: s.WebhookAllowedRanges, RetrySchedule: s.WebhookRetrySchedule,
		}, listener)
	case settings.MCPBridge:
		return mcpbridge.Run(ctx, mcpbridge.Config{
			Node: node, PublicURL: s.PublicURL,
			Services: at,
		}, listener)
	case settings.Gateway:
		return gateway.Run(ctx, gateway.Config{
			Node: node, PublicURL: s.PublicURL, TrustedProxies: s.TrustedProxies,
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
