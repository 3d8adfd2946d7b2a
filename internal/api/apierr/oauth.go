package apierr

import "cmp"

const oauthDetail = "oauth_error"

// OAuth returns an `invalid_request` that also has one of OAuth's error codes, such as "invalid_grant".
func OAuth(oauthCode, format string, args ...any) *Error {
	err := New(InvalidRequest, format, args...)
	err.Details = map[string]string{oauthDetail: oauthCode}
	return err
}

// OAuthCode is the error's code for an OAuth client.
func (e *Error) OAuthCode() string {
	switch e.Code {
	case Internal:
		return "server_error"
	case RateLimited:
		return "temporarily_unavailable"
	default:
		return cmp.Or(e.Details[oauthDetail], "invalid_request")
	}
}
