package rpc

import (
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
)

// A value can be two bytes on the wire and a hundred in memory. The fullest import batch has fewer than this.
const maxValues = 50_000

// receive decodes the request itself, from the unknown fields of an empty message,
// because gRPC answers invalid UTF-8 with an internal error before we could say better.
func receive(read func(any) error, request any) error {
	raw := &emptypb.Empty{}
	if err := read(raw); err != nil {
		return apierr.New(apierr.InvalidRequest, "The request cannot be read: %s", status.Convert(err).Message())
	}
	wire := raw.ProtoReflect().GetUnknown()
	message, _ := request.(proto.Message)
	if limit := input.MaxBytesOf(message); int64(len(wire)) > limit {
		return apierr.New(apierr.InvalidRequest, "The request is larger than the limit of %d MiB.", limit>>20)
	}
	if len(wire) > maxValues && countValues(wire, message.ProtoReflect().Descriptor()) > maxValues {
		return apierr.New(apierr.InvalidRequest, "The request has more than the limit of %d values.", maxValues)
	}
	if err := proto.Unmarshal(wire, message); err != nil {
		return apierr.New(apierr.InvalidRequest, "The request cannot be read: %v", err)
	}
	return nil
}

// countValues stops past the limit, and at what is malformed.
func countValues(wire []byte, message protoreflect.MessageDescriptor) (count int) {
	for ; count <= maxValues; count++ {
		number, kind, length := protowire.ConsumeField(wire)
		if length < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); field != nil && field.Message() != nil && kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(wire)
			inner, _ := protowire.ConsumeBytes(wire[tagLength:])
			count += countValues(inner, field.Message())
		}
		wire = wire[length:]
	}
	return count
}
