// Package apierr is Hamlet's one error model: a code and a message that is safe
// to show. Every transport renders it, so they cannot disagree.
package apierr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

// Code says what went wrong, and so whether a retry can help.
type Code string

// The codes are a closed set, on which clients may switch.
const (
	InvalidRequest   Code = "invalid_request"
	Unauthenticated  Code = "unauthenticated"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
	Conflict         Code = "conflict"
	Locked           Code = "locked"
	RateLimited      Code = "rate_limited"
	Internal         Code = "internal"
	ApprovalRequired Code = "approval_required"
)

// Error is an error as the caller receives it.
type Error struct {
	Code       Code
	Message    string
	Violations []Violation       // with InvalidRequest
	RetryAfter time.Duration     // with RateLimited
	Details    map[string]string // any other facts that a client can act on
	// Similar is for ApprovalRequired, if the write is a topic.
	Similar []*draftsv1.SimilarTopic

	cause error // for the log only
	// pageMessage is the message for the pages, if it differs.
	pageMessage string
}

// Violation is what is wrong with one field.
type Violation struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// New returns an error whose message the caller will see.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithPageMessage sets the message for web pages. Use it when the API's message names tools, fields or headers.
func (e *Error) WithPageMessage(message string) *Error {
	e.pageMessage = message
	return e
}

// ForPage returns a copy of the error with the message for web pages.
func (e *Error) ForPage() *Error {
	worded := *e
	worded.Message = cmp.Or(e.pageMessage, e.Message)
	return &worded
}

// Invalid refuses one field. The message continues the path: "must be a date".
func Invalid(path, format string, args ...any) *Error {
	return InvalidFields(Violation{Path: path, Message: fmt.Sprintf(format, args...)})
}

// InvalidFields refuses several fields. The message repeats them, for clients that show nothing else.
func InvalidFields(violations ...Violation) *Error {
	const maxViolations = 20
	violations = violations[:min(len(violations), maxViolations)]
	problems := make([]string, len(violations))
	for i, v := range violations {
		problems[i] = v.Path + ": " + v.Message
	}
	return &Error{Code: InvalidRequest, Message: strings.Join(problems, "; "), Violations: violations}
}

// Missing is the answer both for what does not exist and for what the caller may not see.
func Missing(noun string) *Error {
	return New(NotFound, "There is no such %s here, or you may not see it.", noun)
}

// Throttled asks the caller to come back after a wait, which it rounds up to seconds.
func Throttled(wait time.Duration, reason string) *Error {
	seconds := max(1, math.Ceil(wait.Seconds()))
	err := New(RateLimited, "%s Try again in %.0f s.", reason, seconds)
	err.RetryAfter = time.Duration(seconds) * time.Second
	return err
}

// Overloaded rejects a call, before any work is done, because too many others are in flight.
var Overloaded = Throttled(time.Second, "Hamlet is handling too many requests.")

// Unexpected is all that a caller learns of an error that is not one of ours.
var Unexpected = New(Internal, "Hamlet could not complete the request. Try once more, then report the request id.")

// From returns err as the caller should see it. An error that is not one of
// ours becomes Internal, and keeps its text for the log.
func From(err error) *Error {
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	if received, ok := fromStatus(err); ok {
		return received
	}
	return &Error{Code: Internal, Message: Unexpected.Message, cause: err}
}

// Is reports whether err is an error with that code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}

func (e *Error) Error() string {
	if e.cause != nil {
		return fmt.Sprintf("%s: %v", e.Code, e.cause)
	}
	return fmt.Sprintf("%s: %s", e.Code, e.Message)
}

// Is compares by code and message, so that [errors.Is] matches an error that was received over gRPC.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && e.Code == other.Code && (e.Message == other.Message || e.Message == other.ForPage().Message)
}

func (e *Error) Unwrap() error { return e.cause }
