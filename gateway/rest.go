package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

// newREST serves the routes that the protos declare.
func newREST(ctx context.Context, log *slog.Logger, services bindingConn) (http.Handler, error) {
	writeError := func(ctx context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
		apierr.WriteHTTP(w, httpserve.Report(ctx, log, err))
	}
	mux := runtime.NewServeMux(
		runtime.WithMiddlewares(withholdInput),
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.HTTPBodyMarshaler{Marshaler: &marshaler{}}),
		runtime.WithErrorHandler(writeError),
		runtime.WithRoutingErrorHandler(noSuchRoute),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithWriteContentLength(),
	)
	export := serveExport(log, communityv1.NewTransferServiceClient(services))
	attachment := serveAttachment(log, communityv1.NewAttachmentServiceClient(services))
	// Registrations are independent of each other, so all their errors are reported together.
	return mux, errors.Join(
		communityv1.RegisterAccountServiceHandlerClient(ctx, mux, communityv1.NewAccountServiceClient(services)),
		communityv1.RegisterAgentServiceHandlerClient(ctx, mux, communityv1.NewAgentServiceClient(services)),
		communityv1.RegisterArticleServiceHandlerClient(ctx, mux, communityv1.NewArticleServiceClient(services)),
		communityv1.RegisterAuditServiceHandlerClient(ctx, mux, communityv1.NewAuditServiceClient(services)),
		communityv1.RegisterBanServiceHandlerClient(ctx, mux, communityv1.NewBanServiceClient(services)),
		communityv1.RegisterCommunityServiceHandlerClient(ctx, mux, communityv1.NewCommunityServiceClient(services)),
		communityv1.RegisterFlagServiceHandlerClient(ctx, mux, communityv1.NewFlagServiceClient(services)),
		communityv1.RegisterGroupServiceHandlerClient(ctx, mux, communityv1.NewGroupServiceClient(services)),
		communityv1.RegisterInviteServiceHandlerClient(ctx, mux, communityv1.NewInviteServiceClient(services)),
		communityv1.RegisterMemberServiceHandlerClient(ctx, mux, communityv1.NewMemberServiceClient(services)),
		communityv1.RegisterMessageServiceHandlerClient(ctx, mux, communityv1.NewMessageServiceClient(services)),
		communityv1.RegisterRatingServiceHandlerClient(ctx, mux, communityv1.NewRatingServiceClient(services)),
		communityv1.RegisterMailServiceHandlerClient(ctx, mux, communityv1.NewMailServiceClient(services)),
		communityv1.RegisterNotificationServiceHandlerClient(ctx, mux, communityv1.NewNotificationServiceClient(services)),
		communityv1.RegisterOAuthServiceHandlerClient(ctx, mux, communityv1.NewOAuthServiceClient(services)),
		communityv1.RegisterQuestionServiceHandlerClient(ctx, mux, communityv1.NewQuestionServiceClient(services)),
		communityv1.RegisterTagServiceHandlerClient(ctx, mux, communityv1.NewTagServiceClient(services)),
		communityv1.RegisterAttachmentServiceHandlerClient(ctx, mux, communityv1.NewAttachmentServiceClient(services)),
		communityv1.RegisterRedactionServiceHandlerClient(ctx, mux, communityv1.NewRedactionServiceClient(services)),
		communityv1.RegisterThreadServiceHandlerClient(ctx, mux, communityv1.NewThreadServiceClient(services)),
		communityv1.RegisterTransferServiceHandlerClient(ctx, mux, communityv1.NewTransferServiceClient(services)),
		mux.HandlePath(http.MethodGet, "/api/v1/communities/{community}/export", export),
		mux.HandlePath(http.MethodGet, "/api/v1/communities/{community}/attachments/{id}", attachment),
		approvalsv1.RegisterApprovalServiceHandlerClient(ctx, mux, approvalsv1.NewApprovalServiceClient(services)),
		searchv1.RegisterInsightServiceHandlerClient(ctx, mux, searchv1.NewInsightServiceClient(services)),
		searchv1.RegisterSearchServiceHandlerClient(ctx, mux, searchv1.NewSearchServiceClient(services)),
		webhookv1.RegisterWebhookServiceHandlerClient(ctx, mux, webhookv1.NewWebhookServiceClient(services)),
	)
}

func noSuchRoute(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, status int) {
	if status == http.StatusMethodNotAllowed {
		apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "This route does not take the method %.20s.", r.Method))
		return
	}
	apierr.WriteHTTP(w, apierr.New(apierr.NotFound, "The API has no such route."))
}

// marshaler encodes responses with the same encoder as MCP.
type marshaler struct{ runtime.JSONPb }

func (*marshaler) Marshal(response any) ([]byte, error) {
	message, ok := response.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("cannot encode a %T as a response", response)
	}
	return jsonwire.Encode(message)
}
