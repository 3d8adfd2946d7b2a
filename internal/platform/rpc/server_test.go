package rpc_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func TestServerRefusesToStartWithAnUndeclaredRPC(t *testing.T) {
	t.Parallel()
	server := rpc.Node{Telemetry: telemetry.LogOnly(slog.New(slog.DiscardHandler))}.NewServer(nil)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	assert.ErrorContains(t, server.Serve(t.Context(), nil), "does not declare who may call it")
}

func TestServicesHaveHealthAndReflection(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	const service = "hamlet.search.v1.SearchService"
	status, err := grpc_health_v1.NewHealthClient(h.Conns[component.Search]).
		Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: service})
	require.NoError(t, err)
	assert.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, status.GetStatus())

	stream, err := reflectionv1.NewServerReflectionClient(h.Conns[component.Search]).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&reflectionv1.ServerReflectionRequest{
		MessageRequest: &reflectionv1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: service},
	}))
	described, err := stream.Recv()
	require.NoError(t, err)
	assert.NotEmpty(t, described.GetFileDescriptorResponse().GetFileDescriptorProto())
}

func TestInvalidUTF8IsTheCallersFault(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	// On the wire this is a request whose first field, the community, is not text.
	request := wrapperspb.Bytes([]byte("caf\xe9"))
	err := h.Conns[component.Community].Invoke(t.Context(),
		communityv1.CommunityService_GetCommunity_FullMethodName, request, &emptypb.Empty{})
	assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "UTF-8")
}

func TestMalformedRequestIDIsReplaced(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	answered := func(sent string) string {
		var header metadata.MD
		_, err := h.Accounts.GetMe(metadata.AppendToOutgoingContext(t.Context(), "x-request-id", sent),
			&communityv1.GetMeRequest{}, grpc.Header(&header))
		stacktest.RequireCode(t, apierr.Unauthenticated, err)
		return header.Get("x-request-id")[0]
	}
	assert.Equal(t, "build-7.step_2", answered("build-7.step_2"))
	assert.NoError(t, uuid.Validate(answered(`" level=ERROR`)))
}

func TestARequestPastALimitIsRefusedByName(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	for want, request := range map[string]*communityv1.CreateAgentRequest{
		"1 MiB":        {Name: strings.Repeat("a", 1<<20)},
		"50000 values": {Scopes: make([]string, 50_001)},
	} {
		_, err := h.Agents.CreateAgent(t.Context(), request)
		assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, want)
	}
}

func TestACommunityWithBlockedWritesLeavesSlotsForOthers(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	stuck, other := h.Community("stuck"), h.Community("other")
	conn, err := rpc.Node{}.Dial(h.Addresses[component.Community])
	require.NoError(t, err)
	defer conn.Close()
	write := func(c stacktest.Community) error {
		ctx := origin.With(t.Context(), origin.Origin{Authorization: "Bearer " + c.Owner.Key})
		_, err := communityv1.NewThreadServiceClient(conn).CreateTopic(ctx, &communityv1.CreateTopicRequest{
			Community: c.Slug, Category: "general", Title: "Title", Content: "text",
		})
		return err
	}
	lock, err := h.DB.Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "SELECT FROM community.content_versions WHERE community_id = $1 FOR UPDATE", stuck.ID)
	require.NoError(t, err)

	const writes = 40
	ended := make(chan error, writes)
	for range writes {
		go func() { ended <- write(stuck) }()
	}
	stacktest.RequireCode(t, apierr.RateLimited, <-ended)
	assert.NoError(t, write(other))
	require.NoError(t, lock.Rollback(t.Context()))
	for range writes - 1 {
		assert.False(t, apierr.Is(<-ended, apierr.Internal))
	}
}
