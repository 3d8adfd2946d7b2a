package apierr

import (
	"errors"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

const domain = "hamlet"

var grpcCodes = map[Code]codes.Code{
	InvalidRequest:   codes.InvalidArgument,
	Unauthenticated:  codes.Unauthenticated,
	Forbidden:        codes.PermissionDenied,
	NotFound:         codes.NotFound,
	Conflict:         codes.Aborted,
	Locked:           codes.FailedPrecondition,
	RateLimited:      codes.ResourceExhausted,
	Internal:         codes.Internal,
	ApprovalRequired: codes.FailedPrecondition,
}

// GRPCStatus renders the error for gRPC, with its code as the ErrorInfo's reason.
func (e *Error) GRPCStatus() *status.Status {
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{Reason: string(e.Code), Domain: domain, Metadata: e.Details}}
	if len(e.Violations) > 0 {
		fields := make([]*errdetails.BadRequest_FieldViolation, len(e.Violations))
		for i, v := range e.Violations {
			fields[i] = &errdetails.BadRequest_FieldViolation{Field: v.Path, Description: v.Message}
		}
		details = append(details, &errdetails.BadRequest{FieldViolations: fields})
	}
	if e.RetryAfter > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter)})
	}
	for _, topic := range e.Similar {
		details = append(details, topic)
	}
	plain := status.New(grpcCodes[e.Code], e.Message)
	detailed, err := plain.WithDetails(details...)
	if err != nil {
		return plain
	}
	return detailed
}

type statusError interface {
	error
	GRPCStatus() *status.Status
}

// fromStatus reverses GRPCStatus. It returns false for a status that gRPC itself made.
func fromStatus(err error) (*Error, bool) {
	// status.FromError would put the text of any wrapping error in the message, and that is only for the log.
	received, ok := errors.AsType[statusError](err)
	if !ok {
		return nil, false
	}
	st := received.GRPCStatus()
	e := &Error{Message: st.Message()}
	for _, detail := range st.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			if detail.GetDomain() == domain {
				e.Code = Code(detail.GetReason())
				e.Details = detail.GetMetadata()
			}
		case *errdetails.BadRequest:
			for _, field := range detail.GetFieldViolations() {
				e.Violations = append(e.Violations, Violation{Path: field.GetField(), Message: field.GetDescription()})
			}
		case *draftsv1.SimilarTopic:
			e.Similar = append(e.Similar, detail)
		case *errdetails.RetryInfo:
			e.RetryAfter = detail.GetRetryDelay().AsDuration()
		}
	}
	_, known := grpcCodes[e.Code]
	return e, known
}
