//go:build chaos

package chaos_test

import (
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/test/harness"
)

// Outcomes of a call other than the API's error codes.
const (
	succeeded apierr.Code = "succeeded"
	noAnswer  apierr.Code = "no answer"
	malformed apierr.Code = "not in the error shape"
)

// outcome is how a call ended, on any transport.
type outcome struct {
	code apierr.Code
	// content is the result, or the error's object.
	content gjson.Result
	text    string
}

func (o outcome) accepted() bool { return o.code == succeeded || o.code == apierr.ApprovalRequired }

// transient reports a failure that a fault can cause. The call may or may not have taken effect.
func (o outcome) transient() bool {
	return o.code == noAnswer || o.code == apierr.Internal || o.code == apierr.RateLimited
}

func overREST(client harness.Client, route string, body object) outcome {
	return outcomeOf(client.Try(route, body))
}

func overMCP(client harness.Client, slug, tool string, arguments object) outcome {
	return toolOutcome(client.PostTool("/c/"+slug+"/mcp", tool, arguments))
}

func toolOutcome(response harness.Response, err error) outcome {
	got := outcomeOf(response, err)
	if result := got.content.Get("result"); got.code == succeeded {
		got.content = result.Get("structuredContent")
		if !got.content.Exists() {
			got.code = malformed
		} else if result.Get("isError").Bool() {
			got.code = apierr.Code(got.content.Get("code").Str)
		}
	}
	return got
}

func outcomeOf(response harness.Response, err error) outcome {
	if err != nil {
		return outcome{code: noAnswer, text: err.Error()}
	}
	if response.Status == http.StatusOK {
		return outcome{succeeded, response.Result, response.Body}
	}
	got := outcome{apierr.Code(response.Get("error.code").Str), response.Get("error"), response.Body}
	if got.code.HTTPStatus() != response.Status || !got.content.Get("details").Exists() || response.Header.Get("X-Request-Id") == "" {
		got.code = malformed
	}
	return got
}
