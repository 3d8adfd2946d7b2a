package rpc

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

// WriteQueue serialises writes in the services other than community. They cannot check a key in the write's
// transaction, as community does. So a write waits here, outside its transaction, and its caller is checked after the wait.
type WriteQueue struct {
	resolve authz.Resolver
	slots   *keysem.Semaphore
}

// NewWriteQueue returns a queue that runs one write of each community at a time.
func NewWriteQueue(resolve authz.Resolver) *WriteQueue {
	return &WriteQueue{resolve: resolve, slots: keysem.New(1)}
}

// Do waits for the community's slot, and runs the write unless the caller has lost their key or role meanwhile.
func (q *WriteQueue) Do(ctx context.Context, write func() error) error {
	caller := authz.CallerFrom(ctx)
	release, err := q.slots.Acquire(ctx, caller.CommunityID())
	if err != nil {
		return err
	}
	defer release()
	rule, _ := authz.RuleFrom(ctx)
	current, err := q.resolve(ctx, &accessv1.ResolveCallerRequest{Community: caller.CommunitySlug(), Budget: rule.Budget})
	if err != nil {
		return err
	}
	if err := rule.Check(authz.Caller{Caller: current}); err != nil {
		return err
	}
	// A handler's own checks then see the caller as they are now.
	proto.Reset(caller.Caller)
	proto.Merge(caller.Caller, current)
	return write()
}
