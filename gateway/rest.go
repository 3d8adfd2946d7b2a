package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/httpserve"
	"github.com/hamlet/hamlet/internal/jsonwire"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// newREST serves the routes that the protos declare.
func newREST(ctx context.Context, log *slog.Logger, community, search, approvals bindingConn) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMiddlewares(withholdInput),
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.HTTPBodyMarshaler{Marshaler: &marshaler{}}),
		runtime.WithErrorHandler(func(ctx context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			apierr.WriteHTTP(w, httpserve.Report(ctx, log, err))
		}),
		runtime.WithRoutingErrorHandler(noSuchRoute),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithWriteContentLength(),
	)
	return mux, errors.Join(
		communityv1.RegisterAccountServiceHandlerClient(ctx, mux, communityv1.NewAccountServiceClient(community)),
		communityv1.RegisterAgentServiceHandlerClient(ctx, mux, communityv1.NewAgentServiceClient(community)),
		communityv1.RegisterArticleServiceHandlerClient(ctx, mux, communityv1.NewArticleServiceClient(community)),
		communityv1.RegisterAuditServiceHandlerClient(ctx, mux, communityv1.NewAuditServiceClient(community)),
		communityv1.RegisterBanServiceHandlerClient(ctx, mux, communityv1.NewBanServiceClient(community)),
		communityv1.RegisterCommunityServiceHandlerClient(ctx, mux, communityv1.NewCommunityServiceClient(community)),
		communityv1.RegisterFlagServiceHandlerClient(ctx, mux, communityv1.NewFlagServiceClient(community)),
		communityv1.RegisterGroupServiceHandlerClient(ctx, mux, communityv1.NewGroupServiceClient(community)),
		communityv1.RegisterInviteServiceHandlerClient(ctx, mux, communityv1.NewInviteServiceClient(community)),
		communityv1.RegisterMemberServiceHandlerClient(ctx, mux, communityv1.NewMemberServiceClient(community)),
		communityv1.RegisterMessageServiceHandlerClient(ctx, mux, communityv1.NewMessageServiceClient(community)),
		communityv1.RegisterThreadServiceHandlerClient(ctx, mux, communityv1.NewThreadServiceClient(community)),
		communityv1.RegisterTransferServiceHandlerClient(ctx, mux, communityv1.NewTransferServiceClient(community)),
		mux.HandlePath(http.MethodGet, "/api/v1/communities/{community}/export", serveExport(log, communityv1.NewTransferServiceClient(community))),
		approvalsv1.RegisterApprovalServiceHandlerClient(ctx, mux, approvalsv1.NewApprovalServiceClient(approvals)),
		searchv1.RegisterSearchServiceHandlerClient(ctx, mux, searchv1.NewSearchServiceClient(search)),
	)
}

func noSuchRoute(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, status int) {
	if status == http.StatusMethodNotAllowed {
		apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "This route does not take the method %.20s.", r.Method))
		return
	}
	apierr.WriteHTTP(w, apierr.New(apierr.NotFound, "The API has no such route."))
}

// marshaler writes responses just as MCP does.
type marshaler struct{ runtime.JSONPb }

func (*marshaler) Marshal(response any) ([]byte, error) {
	message, ok := response.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("cannot encode a %T as a response", response)
	}
	return jsonwire.Encode(message)
}
