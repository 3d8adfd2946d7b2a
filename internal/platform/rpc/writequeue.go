package rpc

import (
	"context"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

// WriteQueue is where a service other than community has its callers' writes wait. The community service can check
// a key in the same transaction as a write. The others cannot, so they keep the wait out of the transaction.
type WriteQueue struct {
	resolve authz.Resolver
	slots   *keysem.Semaphore
}

// NewWriteQueue returns a queue that runs one write of each community at a time.
func NewWriteQueue(resolve authz.Resolver) *WriteQueue {
	return &WriteQueue{resolve: resolve, slots: keysem.New(1)}
}

// Do runs an RPC's write when its turn comes, unless its caller has lost their key or their role by then.
func (q *WriteQueue) Do(ctx context.Context, write func() error) error {
	caller := authz.CallerFrom(ctx)
	release, err := q.slots.Acquire(ctx, caller.CommunityID())
	if err != nil {
		return err
	}
	defer release()
	rule, _ := authz.RuleFrom(ctx)
	now, err := q.resolve(ctx, &accessv1.ResolveCallerRequest{Community: caller.CommunitySlug(), Budget: rule.Budget})
	if err != nil {
		return err
	}
	if err := rule.Check(authz.Caller{Caller: now}); err != nil {
		return err
	}
	return write()
}
