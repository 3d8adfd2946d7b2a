package rpc_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const serviceToken = "the token of this test"

// serveOnFakeTime refuses every caller, and so needs no handlers.
func serveOnFakeTime(t *testing.T) (*bufconn.Listener, *grpc.ClientConn) {
	t.Helper()
	listener := bufconn.Listen(1 << 20)
	server := rpc.Node{Telemetry: telemetry.LogOnly(slog.New(slog.DiscardHandler)), ServiceToken: serviceToken}.NewServer(
		func(context.Context, *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
			return nil, apierr.New(apierr.Forbidden, "No.")
		})
	server.RegisterService(&communityv1.CommunityService_ServiceDesc, struct {
		communityv1.CommunityServiceServer
	}{})
	server.RegisterService(&accessv1.AccessService_ServiceDesc, struct{ accessv1.AccessServiceServer }{})
	served := make(chan error)
	go func() { served <- server.Serve(t.Context(), listener) }()
	conn, err := grpc.NewClient("passthrough:///server", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, conn.Close())
		assert.NoError(t, <-served)
		time.Sleep(time.Minute) // Connections linger a little.
	})
	return listener, conn
}

func TestSilentAndIdleClientsAreCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, idle := serveOnFakeTime(t)
		silent, err := listener.Dial()
		require.NoError(t, err)
		require.NoError(t, silent.SetReadDeadline(time.Now().Add(11*time.Second)))
		_, err = io.ReadAll(silent)
		require.NoError(t, err)

		idle.Connect()
		synctest.Wait()
		require.Equal(t, connectivity.Ready, idle.GetState())
		time.Sleep(6 * time.Minute)
		assert.Equal(t, connectivity.Idle, idle.GetState())
	})
}

func TestStalledCallsFillOnlyTheirOwnRPCAndOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, conn := serveOnFakeTime(t)
		const flooded = communityv1.CommunityService_DeleteCommunity_FullMethodName
		const other = communityv1.CommunityService_GetCommunity_FullMethodName
		call := func(method string) error { return conn.Invoke(t.Context(), method, &emptypb.Empty{}, &emptypb.Empty{}) }
		var stalled grpc.ClientStream
		for range 256 {
			var err error
			stalled, err = conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, flooded)
			require.NoError(t, err)
		}
		synctest.Wait()
		assert.Equal(t, time.Second, stacktest.RequireCode(t, apierr.RateLimited, call(flooded)).RetryAfter)
		stacktest.RequireCode(t, apierr.InvalidRequest, call(other))

		time.Sleep(11 * time.Second)
		stacktest.RequireCode(t, apierr.InvalidRequest, call(flooded))
		assert.Equal(t, codes.Canceled, status.Code(stalled.RecvMsg(&emptypb.Empty{})))
	})
}

func TestCallsWithoutTheServiceTokenTakeNoSlotsFromComponents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, conn := serveOnFakeTime(t)
		const method = accessv1.AccessService_LocateContent_FullMethodName
		for range 256 {
			_, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, method)
			require.NoError(t, err)
		}
		synctest.Wait()
		asComponent := metadata.AppendToOutgoingContext(t.Context(), origin.ServiceTokenHeader, serviceToken)
		// The empty request gets as far as validation.
		stacktest.RequireCode(t, apierr.InvalidRequest, conn.Invoke(asComponent, method, &emptypb.Empty{}, &emptypb.Empty{}))
	})
}
