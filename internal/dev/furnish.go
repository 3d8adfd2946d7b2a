package dev

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/origin"
	"github.com/hamlet/hamlet/internal/rpc"
	"github.com/hamlet/hamlet/internal/settings"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community"
)

const (
	operatorEmail = "operator@example.com"
	demoSlug      = "demo"
)

// furnish makes the operator and the demo, unless dev.json still opens them, and writes dev.json.
func furnish(ctx context.Context, log *slog.Logger, s settings.Settings, dir string) (File, error) {
	file, err := ReadFile(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	conn, err := rpc.Node{ServiceToken: s.ServiceToken}.Dial(s.Addresses[settings.Community])
	if err != nil {
		return file, err
	}
	defer conn.Close()

	_, err = communityv1.NewAccountServiceClient(conn).GetMe(as(ctx, file.UserKey), &communityv1.GetMeRequest{})
	if apierr.Is(err, apierr.Unauthenticated) {
		file, err = firstStart(ctx, log, s.DatabaseURL, conn)
	}
	if err != nil {
		return file, fmt.Errorf("set up the demo: %w", err)
	}

	file.URL, file.DatabaseURL, file.NATSURL = string(s.PublicURL), s.DatabaseURL, s.NATS.URL
	file.GRPC = maps.Clone(s.Addresses)
	maps.DeleteFunc(file.GRPC, func(part settings.Part, _ string) bool { return !part.ServesGRPC() })
	return file, file.write(dir)
}

// firstStart also finishes one that was interrupted, whose secrets are lost.
func firstStart(ctx context.Context, log *slog.Logger, databaseURL string, conn *grpc.ClientConn) (File, error) {
	operator, err := community.Bootstrap(ctx, log, databaseURL, operatorEmail)
	if err == nil && operator.Password == "" {
		operator.Password, err = community.ResetPassword(ctx, log, databaseURL, operatorEmail)
	}
	if err != nil {
		return File{}, err
	}
	agentKey, err := createDemo(as(ctx, operator.Key), conn)
	return File{Email: operator.Email, Password: operator.Password, UserKey: operator.Key, Community: demoSlug, AgentKey: agentKey}, err
}

// as counts against no rate limit, however low the settings put them.
func as(ctx context.Context, key string) context.Context {
	return origin.With(ctx, origin.Origin{Authorization: "Bearer " + key, Charged: true})
}
