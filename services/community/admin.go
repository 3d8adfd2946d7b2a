package community

import (
	"context"
	"log/slog"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/services/community/internal/accounts"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Operator is how an operator can get in.
type Operator = accounts.Operator

// Bootstrap makes an operator of the account with this address, creating it if need be.
// It needs only the database, and is safe to repeat.
func Bootstrap(ctx context.Context, log *slog.Logger, databaseURL, email string) (Operator, error) {
	return offline(ctx, log, databaseURL, func(ctx context.Context, s *accounts.Service) (Operator, error) { return s.Bootstrap(ctx, email) })
}

// ResetPassword gives an account a new password, which it returns. It needs only the database.
func ResetPassword(ctx context.Context, log *slog.Logger, databaseURL, email string) (string, error) {
	return offline(ctx, log, databaseURL, func(ctx context.Context, s *accounts.Service) (string, error) { return s.ResetPassword(ctx, email) })
}

// CheckPassword reports whether the password opens the account, or is `not_found` if there is none. It needs only the database.
func CheckPassword(ctx context.Context, log *slog.Logger, databaseURL, email, password string) (bool, error) {
	return offline(ctx, log, databaseURL, func(ctx context.Context, s *accounts.Service) (bool, error) {
		return s.CheckPassword(ctx, email, password)
	})
}

func offline[Result any](ctx context.Context, log *slog.Logger, databaseURL string, act func(context.Context, *accounts.Service) (Result, error)) (result Result, err error) {
	pool, err := db.Schema.Open(ctx, log, databaseURL)
	if err != nil {
		return result, err
	}
	defer pool.Close()
	ctx = origin.With(ctx, origin.Origin{RequestID: origin.RequestID(""), Transport: origin.System})
	return act(ctx, &accounts.Service{DB: db.New(pool), Writer: write.NewWriter(pool, "", func() {}), Passwords: accounts.NewPasswords()})
}
