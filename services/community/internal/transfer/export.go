package transfer

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const (
	formatName    = "hamlet-export"
	formatVersion = 1

	// How many a replica runs at once. Each holds one of its connections to Postgres.
	maxExports = 3
	chunkBytes = 64 << 10
	// How long a reader may take nothing before it loses its export.
	readerPatience = time.Minute
)

func (s *Service) Export(_ *communityv1.ExportRequest, stream communityv1.TransferService_ExportServer) error {
	if !s.exports.TryAcquire(1) {
		return apierr.Throttled(10*time.Second, "As many exports as Hamlet runs at once are under way.")
	}
	defer s.exports.Release(1)
	ctx := stream.Context()
	communityID := authz.CallerFrom(ctx).CommunityID()
	// The entry comes first, since an export that breaks off has still shown what it sent.
	if err := s.writer.Do(ctx, func(tx *write.Tx) error {
		tx.Audit(ctx, "community.exported", communityID, nil)
		return nil
	}); err != nil {
		return err
	}

	out := &lines{stream: stream}
	if err := pgx.BeginTxFunc(ctx, s.writer.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		return (&snapshot{tx: tx, communityID: communityID, out: out}).write(ctx)
	}); err != nil {
		return err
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
		return err
	}
	// protojson varies its spaces on purpose, and leaves U+2028, at which some readers end a line.
	if l.chunk, err = jsontext.AppendFormat(l.chunk, encoded, jsontext.EscapeForJS(true)); err != nil {
		return err
	}
	if l.chunk = append(l.chunk, '\n'); len(l.chunk) < chunkBytes {
		return nil
	}
	return l.flush()
}

// flush sends on the side, because a Send to a reader that has stalled heeds
// no deadline of ours, and ends only once the handler has returned.
func (l *lines) flush() error {
	if len(l.chunk) == 0 {
		return nil
	}
	chunk, sent := &httpbody.HttpBody{ContentType: "application/x-ndjson", Data: l.chunk}, make(chan error, 1)
	l.chunk = nil
	go func() { sent <- l.stream.Send(chunk) }()
	ctx, cancel := context.WithTimeout(l.stream.Context(), readerPatience)
	defer cancel()
	select {
	case err := <-sent:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
