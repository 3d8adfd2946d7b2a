package web

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/httpserve"
	"github.com/hamlet/hamlet/internal/origin"
)

var failureTitles = map[apierr.Code]string{
	apierr.InvalidRequest:  "That did not work",
	apierr.Unauthenticated: "Sign in first",
	apierr.Forbidden:       "That is not for you to do",
	apierr.NotFound:        "Nothing here",
	apierr.RateLimited:     "Slow down a little",
	apierr.Internal:        "Something went wrong",
}

// fail draws the error page. If a form's own page is what failed, this one keeps what was typed.
func (v *visit) fail(err error) {
	failure := httpserve.Report(v.ctx, v.site.Log, err)
	if failure.Code == apierr.Unauthenticated && v.r.Method != http.MethodPost {
		http.Redirect(v.w, v.r, v.SignInLink(), http.StatusSeeOther)
		return
	}
	v.refusal = cmp.Or(v.refusal, failure)
	if v.refusal.RetryAfter > 0 {
		v.w.Header().Set("Retry-After", strconv.Itoa(int(v.refusal.RetryAfter.Seconds())))
	}
	data := struct{ Code, RequestID, Typed string }{
		Code:      string(v.refusal.Code),
		RequestID: origin.From(v.ctx).RequestID,
		Typed:     strings.TrimSpace(v.r.PostForm.Get("title") + "\n\n" + v.r.PostForm.Get("content")),
	}
	if err := render(v, "failure", cmp.Or(failureTitles[v.refusal.Code], failureTitles[apierr.InvalidRequest]), data); err != nil {
		apierr.WriteHTTP(v.w, httpserve.Report(v.ctx, v.site.Log, err))
	}
}

// needs keeps a page that is only a form from someone whom the form would refuse.
func needs(role string, draw page) page {
	return func(v *visit) error {
		switch {
		case v.Me == nil:
			return apierr.New(apierr.Unauthenticated, "Your sign-in has ended.")
		case role != "" && !v.Is(role):
			return apierr.New(apierr.Forbidden, "This page takes the role of %s.", role)
		default:
			return draw(v)
		}
	}
}
