package input

import (
	"errors"
	"strings"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// Check tidies and validates a message that has not passed through the RPC interceptors.
func Check(message proto.Message) error {
	if err := Tidy(message); err != nil {
		return err
	}
	return Validate(message)
}

// Validate checks a tidied request against its fields' rules.
func Validate(request proto.Message) error {
	err := protovalidate.Validate(request)
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		return err
	}
	violations := make([]apierr.Violation, len(invalid.Violations))
	for i, v := range invalid.Violations {
		violations[i] = apierr.Violation{
			Path:    protovalidate.FieldPathString(v.Proto.GetField()),
			Message: strings.TrimPrefix(v.Proto.GetMessage(), "value "),
		}
	}
	return apierr.InvalidFields(violations...)
}
