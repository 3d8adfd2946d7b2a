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

// RemoteResolver is the resolver of every service but community itself.
func RemoteResolver(conn grpc.ClientConnInterface) Resolver {
	client := accessv1.NewAccessServiceClient(conn)
	return func(ctx context.Context, req *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
		caller, err := client.ResolveCaller(ctx, req)
		if apierr.Is(err, apierr.Forbidden) {
			// The service token was rejected, so this is an internal error and not the caller's fault.
			return nil, errors.New("the community service refused this component's service token")
		}
		return caller, err
	}
}
