package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// refusal is the error of a form or a page. Each message is shown once: beside its field, above its form, or at the top of the page.
type refusal struct {
	code apierr.Code
	// message is empty once it has been shown, or if it would only repeat the violations.
	message    string
	violations []apierr.Violation
}

// refuse records an error for the page that is rendered next.
func (v *visit) refuse(err error) {
	failure := httpserve.Report(v.ctx, v.site.Log, err).ForPage()
	if failure.RetryAfter > 0 {
		v.w.Header().Set("Retry-After", strconv.Itoa(int(failure.RetryAfter.Seconds())))
	}
	v.refusal = &refusal{code: failure.Code, message: failure.Message}
	switch {
	case failure.Is(apierr.Unexpected) && v.r.Method == http.MethodPost:
		v.refusal.message = "Hamlet ran into a problem, and this may not have gone through. Try again in a moment." + v.requestIDNote()
	case failure.Is(apierr.Unexpected):
		v.refusal.message = "Hamlet ran into a problem. Try again in a moment." + v.requestIDNote()
	case len(failure.Violations) > 0 && failure.Message == apierr.InvalidFields(failure.Violations...).Message:
		v.refusal.message = ""
		v.refusal.violations = failure.Violations
	}
}

func (v *visit) requestIDNote() string {
	return " If it keeps happening, give your operator the request id " + origin.From(v.ctx).RequestID + "."
}

func (r *refusal) clone() *refusal {
	if r == nil {
		return nil
	}
	return &refusal{code: r.code, message: r.message, violations: slices.Clone(r.violations)}
}

// takeMessage returns the error of the whole form, and marks it as shown.
func (r *refusal) takeMessage() string {
	if r == nil {
		return ""
	}
	message := r.message
	r.message = ""
	return message
}

// takeProblem returns the error of one field, and marks it as shown.
func (r *refusal) takeProblem(name, label string) (problem string) {
	if r == nil {
		return ""
	}
	r.violations = slices.DeleteFunc(r.violations, func(violation apierr.Violation) bool {
		if fieldOf(violation) != name {
			return false
		}
		problem = cmp.Or(problem, describeViolation(label, violation))
		return true
	})
	return problem
}

// TakeRefusal returns all messages that have not been shown yet, and marks them as shown.
func (v *visit) TakeRefusal() string {
	if v.refusal == nil {
		return ""
	}
	sentences := []string{v.refusal.takeMessage()}
	for len(v.refusal.violations) > 0 {
		name := fieldOf(v.refusal.violations[0])
		sentences = append(sentences, v.refusal.takeProblem(name, labelFor(name)))
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func fieldOf(violation apierr.Violation) string {
	name, _, _ := strings.Cut(violation.Path, "[")
	return strings.TrimPrefix(name, "filters.")
}

// labelFor names a field that the page does not show, such as an id in its address.
func labelFor(name string) string {
	if name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids") {
		return "An id in this page's address"
	}
	return "The " + strings.ReplaceAll(name, "_", " ")
}

// plainRules rewords the validation library's messages for people.
var plainRules = strings.NewReplacer(
	"length must be", "must be",
	"must be at least 1 characters", "is required",
	"must be greater than now", "must be in the future",
	"must be a valid UUID", "is not valid",
	"is empty, which is not a valid UUID", "is missing",
)

func describeViolation(label string, violation apierr.Violation) string {
	label, _, _ = strings.Cut(label, ",")
	return label + " " + plainRules.Replace(plainRules.Replace(violation.Message)) + "."
}

var failureTitles = map[apierr.Code]string{
	apierr.Unauthenticated: "Sign in first",
	apierr.Forbidden:       "You cannot do that",
	apierr.NotFound:        "Nothing here",
	apierr.RateLimited:     "Try again shortly",
	apierr.Internal:        "Something went wrong",
}

// fail renders the error page. If a form failed and then its page failed too, it shows the form's error.
func (v *visit) fail(err error) {
	if apierr.Is(err, apierr.Unauthenticated) && v.r.Method != http.MethodPost && v.Secret == "" {
		http.Redirect(v.w, v.r, v.SignInLink(), http.StatusSeeOther)
		return
	}
	if v.refusal == nil {
		v.refuse(err)
	}
	if err := render(v, "failure", cmp.Or(failureTitles[v.refusal.code], "That did not work"), struct{}{}); err != nil {
		apierr.WriteHTTP(v.w, httpserve.Report(v.ctx, v.site.Log, err))
	}
}

// TakeUnsaved returns the text of a submitted form that the page no longer shows, so that the visitor can copy it. Later calls return
// "".
func (v *visit) TakeUnsaved() string {
	if v.typedTextIsShown {
		return ""
	}
	v.typedTextIsShown = true
	var texts []string
	for _, name := range []string{"title", "content", "solution", "description", "details", "reason", "note"} {
		if text := v.r.PostForm.Get(name); strings.TrimSpace(text) != "" && !isUntouched(v.r.PostForm, name) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}
