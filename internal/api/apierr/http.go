package apierr

import (
	"encoding/json"
	"net/http"
	"strconv"

	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

var httpStatuses = map[Code]int{
	InvalidRequest:   http.StatusBadRequest,
	Unauthenticated:  http.StatusUnauthorized,
	Forbidden:        http.StatusForbidden,
	NotFound:         http.StatusNotFound,
	Conflict:         http.StatusConflict,
	Locked:           http.StatusLocked,
	RateLimited:      http.StatusTooManyRequests,
	Internal:         http.StatusInternalServerError,
	ApprovalRequired: http.StatusAccepted,
}

// HTTPStatus is the status with which REST and the web answer the code.
func (c Code) HTTPStatus() int { return httpStatuses[c] }

// DetailsJSON is the `details` of both REST and MCP: a list of violations, an object, or nil.
func (e *Error) DetailsJSON() json.RawMessage {
	switch {
	case len(e.Violations) > 0:
		return mustMarshal(e.Violations)
	case e.RetryAfter > 0:
		return mustMarshal(map[string]int{"retry_after_seconds": int(e.RetryAfter.Seconds())})
	case len(e.Details) > 0:
		details := map[string]json.RawMessage{}
		for name, value := range e.Details {
			details[name] = mustMarshal(value)
		}
		if len(e.Similar) > 0 {
			details["similar"] = mustMarshal(e.Similar)
		}
		return mustMarshal(details)
	default:
		return nil
	}
}

type restError struct {
	Code    Code            `json:"code"`
	Message string          `json:"message"`
	Details json.RawMessage `json:"details"`
}

// WriteHTTP renders err for REST.
func WriteHTTP(w http.ResponseWriter, err error) {
	e := From(err)
	e.Write(w, e.Code.HTTPStatus())
}

// Write is [WriteHTTP] with an explicit status, for protocols that dictate their own.
func (e *Error) Write(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	if e.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(e.RetryAfter.Seconds())))
	}
	if e.Code == Unauthenticated && w.Header().Get("WWW-Authenticate") == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	_, _ = w.Write(mustMarshal(map[string]restError{"error": {e.Code, e.Message, e.DetailsJSON()}}))
}

// alwaysEncodes lists the types that mustMarshal takes.
type alwaysEncodes interface {
	string | []Violation | []*draftsv1.SimilarTopic | map[string]int | map[string]json.RawMessage | map[string]restError
}

func mustMarshal[T alwaysEncodes](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
