package transfer

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const (
	formatName    = "hamlet-export"
	formatVersion = 1

	// maxExports limits concurrent exports per replica, since each holds a database connection.
	maxExports = 3
	chunkBytes = 64 << 10
)

func (s *Service) Export(_ *communityv1.ExportRequest, stream communityv1.TransferService_ExportServer) error {
	if !s.exports.TryAcquire(1) {
		return apierr.Throttled(10*time.Second, "Too many exports are in progress.")
	}
	defer s.exports.Release(1)
	ctx := stream.Context()
	communityID := authz.CallerFrom(ctx).CommunityID()
	// The audit entry is written first, since an interrupted export has still disclosed data.
	err := s.writer.Do(ctx, func(tx *write.Tx) error {
		tx.Audit(ctx, "community.exported", communityID, nil)
		return nil
	})
	if err != nil {
		return err
	}

	out := &lines{stream: stream}
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, s.writer.Pool, options, func(tx pgx.Tx) error {
		return (&snapshot{tx: tx, communityID: communityID, out: out}).write(ctx)
	})
	if err != nil {
		return fmt.Errorf("export a snapshot: %w", err)
	}
	return out.flush()
}

// lines sends JSON Lines in chunks.
type lines struct {
	stream communityv1.TransferService_ExportServer
	chunk  []byte
}

func (l *lines) write(line proto.Message) error {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(line)
	if err != nil {
		return fmt.Errorf("encode a record: %w", err)
	}
	// protojson randomizes its white space, and does not escape U+2028, which some readers treat as a line break.
	l.chunk, err = jsontext.AppendFormat(l.chunk, encoded, jsontext.EscapeForJS(true))
	if err != nil {
		return fmt.Errorf("format a record: %w", err)
	}
	l.chunk = append(l.chunk, '\n')
	if len(l.chunk) < chunkBytes {
		return nil
	}
	return l.flush()
}

func (l *lines) flush() error {
	if len(l.chunk) == 0 {
		return nil
	}
	chunk := &httpbody.HttpBody{ContentType: "application/x-ndjson", Data: l.chunk}
	l.chunk = nil
	return rpc.Send(l.stream, chunk)
}
