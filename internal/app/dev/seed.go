package dev

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community"
)

const (
	operatorEmail = "operator@example.com"
	demoSlug      = "demo"
)

// seed creates the operator and the demo at the first start, and writes dev.json at every start.
// The database decides which start is the first, so that a later one never undoes users' changes.
func seed(ctx context.Context, log *slog.Logger, s *stack.Stack, dir string) (greeting, error) {
	conn, err := rpc.Node{ServiceToken: s.ServiceToken}.Dial(s.Addresses[component.Community])
	if err != nil {
		return greeting{}, err
	}
	defer conn.Close()
	databaseURL := s.Env["HAMLET_DATABASE_URL"]
	pendingPath := filepath.Join(dir, pendingName)
	finalPath := filepath.Join(dir, fileName)
	path := pendingPath
	file, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		path = finalPath
		file, err = readFile(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return greeting{}, err
	}

	passwordWorks, err := community.CheckPassword(ctx, log, databaseURL, operatorEmail, file.Password)
	if apierr.Is(err, apierr.NotFound) {
		path = pendingPath
		passwordWorks = true
		file, err = createOperator(ctx, log, databaseURL, path)
	}
	if err != nil {
		return greeting{}, fmt.Errorf("set up the operator: %w", err)
	}
	_, err = communityv1.NewAccountServiceClient(conn).GetMe(withKey(ctx, file.UserKey), &communityv1.GetMeRequest{})
	userKeyWorks := err == nil
	if path == pendingPath && !apierr.Is(err, apierr.Unauthenticated) {
		if file.AgentKey, err = createDemo(withKey(ctx, file.UserKey), conn); err != nil {
			return greeting{}, fmt.Errorf("set up the demo: %w", err)
		}
	}
	categories := &communityv1.ListCategoriesRequest{Community: demoSlug}
	_, err = communityv1.NewCommunityServiceClient(conn).ListCategories(withKey(ctx, file.AgentKey), categories)
	agentKeyWorks := err == nil

	file.setAddresses(s)
	if err := file.write(path); err != nil {
		return greeting{}, err
	}
	result := greeting{File: file, Path: finalPath, PasswordWorks: passwordWorks, UserKeyWorks: userKeyWorks, AgentKeyWorks: agentKeyWorks}
	return result, os.Rename(path, finalPath)
}

// createOperator saves the secrets at once, so that a first start that is interrupted can be finished.
func createOperator(ctx context.Context, log *slog.Logger, databaseURL, path string) (File, error) {
	operator, err := community.Bootstrap(ctx, log, databaseURL, operatorEmail)
	if err != nil {
		return File{}, err
	}
	file := File{Password: operator.Password, UserKey: operator.Key}
	return file, file.write(path)
}

// setAddresses fills in every field except the secrets.
func (f *File) setAddresses(s *stack.Stack) {
	f.Email = operatorEmail
	f.Community = demoSlug
	f.URL = string(s.PublicURL)
	f.DatabaseURL = s.Env["HAMLET_DATABASE_URL"]
	f.NATSURL = s.Env["HAMLET_NATS_URL"]
	f.GRPC = maps.Clone(s.Addresses)
	maps.DeleteFunc(f.GRPC, func(name component.Name, _ string) bool { return !name.ServesGRPC() })
}

// withKey returns a context whose calls use the key, and are exempt from rate limits.
func withKey(ctx context.Context, key string) context.Context {
	return origin.With(ctx, origin.Origin{Authorization: "Bearer " + key, Charged: true})
}
