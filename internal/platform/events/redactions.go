package events

import (
	"context"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// Redactions looks up what a redaction replaces, which is kept out of its event so that it never reaches NATS.
type Redactions func(context.Context, *accessv1.DescribeRedactionRequest) (*accessv1.DescribeRedactionResponse, error)

// RemoteRedactions asks the community service.
func RemoteRedactions(community grpc.ClientConnInterface) Redactions {
	return func(ctx context.Context, req *accessv1.DescribeRedactionRequest) (*accessv1.DescribeRedactionResponse, error) {
		return accessv1.NewAccessServiceClient(community).DescribeRedaction(ctx, req)
	}
}

// Handler returns the handler that makes one pass of an event's redaction.
func (describe Redactions) Handler(pass func(context.Context, erasure.Redaction) error) Handler {
	return func(ctx context.Context, event *eventsv1.Event) error {
		described, err := describe(ctx, &accessv1.DescribeRedactionRequest{Id: event.GetSubject().GetId()})
		if apierr.Is(err, apierr.NotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		return pass(ctx, erasure.Redaction{DescribeRedactionResponse: described})
	}
}
