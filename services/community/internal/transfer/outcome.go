package transfer

import (
	"errors"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// status is what became of a record.
type status string

const (
	created   status = "created"
	updated   status = "updated"
	removed   status = "removed"
	unchanged status = "unchanged"
	skipped   status = "skipped"
)

// refusal is the reason why a record could not be imported. The record is reported as missing.
type refusal string

func (r refusal) Error() string { return string(r) }

// unknownReference is a [refusal] of a record that refers to one which has not been imported.
type unknownReference string

func (u unknownReference) Error() string { return string(u) }

func (u unknownReference) Unwrap() error { return refusal(u) }

// omission is the reason why a record is skipped on purpose.
type omission string

func (o omission) Error() string { return string(o) }

// deletion is the reason why a record that depends on deleted content is skipped.
type deletion string

func (d deletion) Error() string { return string(d) }

// exposureError reports content that is still published here although its source has restricted or removed it.
type exposureError struct {
	id, reason string
	edited     bool
}

func (e exposureError) Error() string { return e.reason }

const (
	errEdited      omission = "was edited in Hamlet, and the edit is kept"
	errMaybeEdited omission = "differs from its restored copy, which may have been edited in Hamlet and is kept"
	errOutdated    omission = "is older than what was imported before, which is kept"
	errDeleted     deletion = "was deleted in Hamlet, and stays deleted"
)

// outcomeOf converts the error types above into a record's outcome. Any other error aborts the batch.
func outcomeOf(result status, err error) (*communityv1.RecordOutcome, error) {
	if reason, ok := errors.AsType[refusal](err); ok {
		return &communityv1.RecordOutcome{Status: string(result), Reason: string(reason), Missing: true}, nil
	}
	if reason, ok := errors.AsType[omission](err); ok {
		edited := reason == errEdited || reason == errMaybeEdited
		return &communityv1.RecordOutcome{Status: string(result), Reason: string(reason), Edited: edited}, nil
	}
	if reason, ok := errors.AsType[deletion](err); ok {
		return &communityv1.RecordOutcome{Status: string(result), Reason: string(reason), Deleted: true}, nil
	}
	if e, ok := errors.AsType[exposureError](err); ok {
		return &communityv1.RecordOutcome{Status: string(result), Reason: e.reason, Edited: e.edited, Exposed: true, ExposedId: e.id}, nil
	}
	return &communityv1.RecordOutcome{Status: string(result)}, err
}
