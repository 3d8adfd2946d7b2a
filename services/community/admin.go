package community

import (
	"context"
	"log/slog"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/services/community/internal/accounts"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Operator holds an operator's credentials.
type Operator = accounts.Operator

// Bootstrap makes the account with this address an operator, creating it if needed.
// It needs only the database, and is safe to repeat.
func Bootstrap(ctx context.Context, log *slog.Logger, databaseURL, email string) (Operator, error) {
	return offline(ctx, log, databaseURL, func(ctx context.Context, s *accounts.Service) (Operator, error) {
		return s.Bootstrap(ctx, email)
	})
}

// ResetPassword gives an account a new password, which it returns. It needs only the database.
func ResetPassword(ctx context.Context, log *slog.Logger, databaseURL, email string) (string, error) {
	return offline(ctx, log, databaseURL, func(ctx context.Context, s *accounts.Service) (string, error) {
		return s.ResetPassword(ctx, email)
	})
}

// CheckPassword reports whether the password is correct, or returns `not_found` if there is no such account.
// It needs only the database.
func CheckPassword(ctx context.Context, log *slog.Logger, databaseURL, email, password string) (bool, error) {
	return offline(ctx, log, databaseURL, func(ctx context.Context, s *accounts.Service) (bool, error) {
		return s.CheckPassword(ctx, email, password)
	})
}

// offline runs an account operation directly against the database, without a running service.
func offline[Result any](
	ctx context.Context, log *slog.Logger, databaseURL string, act func(context.Context, *accounts.Service) (Result, error),
) (result Result, err error) {
	pool, err := db.Schema.Open(ctx, log, databaseURL)
	if err != nil {
		return result, err
	}
	defer pool.Close()
	ctx = origin.With(ctx, origin.Origin{RequestID: origin.RequestID(""), Transport: origin.System})
	return act(ctx, &accounts.Service{DB: db.New(pool), Writer: write.NewWriter(pool, "", func() {}), Passwords: accounts.NewPasswords()})
}
