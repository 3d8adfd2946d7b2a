// Package stack runs Hamlet's parts: one by itself, or all in one process.
package stack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/hamlet/hamlet/gateway"
	"github.com/hamlet/hamlet/internal/settings"
	mcpbridge "github.com/hamlet/hamlet/mcp-bridge"
	"github.com/hamlet/hamlet/services/approvals"
	"github.com/hamlet/hamlet/services/community"
	"github.com/hamlet/hamlet/services/search"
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
	at := s.Addresses
	switch part {
	case settings.Community:
		return community.Run(ctx, community.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			ApprovalsAddr: at[settings.Approvals], OpenSignUp: s.OpenSignUp, OpenCreation: s.OpenCreation,
			ReadsPerMinute: s.ReadsPerMinute, WritesPerMinute: s.WritesPerMinute,
		}, listener)
	case settings.Search:
		return search.Run(ctx, search.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			CommunityAddr: at[settings.Community],
		}, listener)
	case settings.Approvals:
		return approvals.Run(ctx, approvals.Config{
			Log: log, DatabaseURL: s.DatabaseURL, NATSURL: s.NATSURL, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			CommunityAddr: at[settings.Community], SearchAddr: at[settings.Search],
		}, listener)
	case settings.MCPBridge:
		return mcpbridge.Run(ctx, mcpbridge.Config{
			Log: log, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL,
			CommunityAddr: at[settings.Community], SearchAddr: at[settings.Search],
		}, listener)
	case settings.Gateway:
		return gateway.Run(ctx, gateway.Config{
			Log: log, ServiceToken: s.ServiceToken, PublicURL: s.PublicURL, TrustedProxies: s.TrustedProxies,
			CommunityAddr: at[settings.Community], SearchAddr: at[settings.Search], ApprovalsAddr: at[settings.Approvals],
			MCPBridgeAddr: at[settings.MCPBridge],
		}, listener)
	default:
		return errors.New("no such part")
	}
}

// Migrate creates or upgrades every service's schema in one database.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	for _, migrate := range []func(context.Context, *slog.Logger, string) error{community.Migrate, search.Migrate, approvals.Migrate} {
		if err := migrate(ctx, log, databaseURL); err != nil {
			return err
		}
	}
	return nil
}
