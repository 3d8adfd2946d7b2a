package rpc

import (
	"fmt"
	"strings"

	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
)

const (
	// maxValues bounds memory: a value can be two bytes on the wire and a hundred decoded. The largest import batch has fewer.
	maxValues = 50_000
	// problemField is the unknown field in which the codec says why it did not decode a request.
	problemField = protowire.MaxValidNumber
)

// limitingCodec applies the limits on a request before decoding it. gRPC would answer a codec's
// error with INTERNAL, so this one leaves the problem in the request, for [decodingError] to find.
type limitingCodec struct{ encoding.CodecV2 }

func newLimitingCodec() limitingCodec { return limitingCodec{encoding.GetCodecV2(protocodec.Name)} }

func (limitingCodec) Unmarshal(data mem.BufferSlice, request any) error {
	wire := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer wire.Free()
	message, _ := request.(proto.Message)
	if problem := decode(wire.ReadOnlyData(), message); problem != "" {
		proto.Reset(message)
		tag := protowire.AppendTag(nil, problemField, protowire.BytesType)
		message.ProtoReflect().SetUnknown(protowire.AppendString(tag, problem))
	}
	return nil
}

func decodingError(request proto.Message) error {
	unknown := request.ProtoReflect().GetUnknown()
	number, _, tagLength := protowire.ConsumeTag(unknown)
	if number != problemField {
		return nil
	}
	problem, _ := protowire.ConsumeString(unknown[tagLength:])
	return apierr.New(apierr.InvalidRequest, "The request %.200s.", strings.ToValidUTF8(problem, ""))
}

func decode(wire []byte, request proto.Message) (problem string) {
	if limit := input.MaxBytesOf(request); int64(len(wire)) > limit {
		return fmt.Sprintf("is larger than the limit of %d MiB", limit>>20)
	}
	if len(wire) > maxValues && countValues(wire, request.ProtoReflect().Descriptor()) > maxValues {
		return fmt.Sprintf("has more than the limit of %d values", maxValues)
	}
	if err := proto.Unmarshal(wire, request); err != nil {
		return fmt.Sprintf("cannot be read: %v", err)
	}
	return ""
}

// countValues counts the fields of an encoded message, recursively. It stops once past maxValues, or at malformed data.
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
