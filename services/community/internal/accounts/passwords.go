package accounts

import (
	"context"
	"time"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// The parameters are OWASP's first choice for argon2id. Each hash stores its parameters, so they can be raised later.
var hashing = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// Passwords hashes passwords. It is a semaphore, since each hash takes 19 MiB and a core.
type Passwords chan struct{}

// NewPasswords returns a hasher that runs two hashes at a time.
func NewPasswords() Passwords { return make(Passwords, 2) }

func (p Passwords) hash(ctx context.Context, password string) (*string, error) {
	if err := p.acquire(ctx); err != nil {
		return nil, err
	}
	defer p.release()
	hash, err := argon2id.CreateHash(norm.NFC.String(password), hashing)
	return &hash, err
}

// match takes as long without a hash as with one, so its timing does not tell who has an account.
func (p Passwords) match(ctx context.Context, password string, hash *string) (bool, error) {
	if hash == nil {
		_, err := p.hash(ctx, password)
		return false, err
	}
	if err := p.acquire(ctx); err != nil {
		return false, err
	}
	defer p.release()
	return argon2id.ComparePasswordAndHash(norm.NFC.String(password), *hash)
}

func (p Passwords) acquire(ctx context.Context) error {
	const timeout = 5 * time.Second
	select {
	case p <- struct{}{}:
		return nil
	case <-time.After(timeout):
		return apierr.Throttled(timeout, "Too many people are signing in at once.")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p Passwords) release() { <-p }
