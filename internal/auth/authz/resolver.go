package authz

import (
	"context"
	"errors"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/apierr"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

// Resolver says who the credential in the context's origin is.
type Resolver func(context.Context, *accessv1.ResolveCallerRequest) (*accessv1.Caller, error)

// AskCommunity is the resolver of every service but community itself.
func AskCommunity(conn grpc.ClientConnInterface) Resolver {
	client := accessv1.NewAccessServiceClient(conn)
	return func(ctx context.Context, req *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
		caller, err := client.ResolveCaller(ctx, req)
		if apierr.Is(err, apierr.Forbidden) {
			// That refusal is of this part, and no fault of the caller's.
			return nil, errors.New("the community service refused this part's service token")
		}
		return caller, err
	}
}
