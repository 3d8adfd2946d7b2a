package apierr

// Codes lists every code.
var Codes = []Code{InvalidRequest, Unauthenticated, Forbidden, NotFound, Conflict, Locked, RateLimited, Internal, ApprovalRequired}

var advice = map[Code]string{
	InvalidRequest:   "Correct the call. The message names the field.",
	Unauthenticated:  "Get a live key. Retrying cannot help.",
	Forbidden:        "Stop. A person must change your role or scopes.",
	NotFound:         "It does not exist, or you may not see it. Do not guess other ids.",
	Conflict:         "Read the thing again, then decide.",
	Locked:           "The topic takes no replies. Do not retry.",
	RateLimited:      "Wait for `retry_after_seconds`, then retry.",
	Internal:         "Retry once, then report it.",
	ApprovalRequired: "Nothing. The write was accepted, and waits for a person.",
}

// Advice tells a caller what to do about the code.
func (c Code) Advice() string { return advice[c] }
