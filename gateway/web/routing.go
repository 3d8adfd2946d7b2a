package web

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// page renders a page. Its path wildcards and query parameters have the names of the RPCs' fields.
type page func(*visit) error

// action handles a submitted form.
type action func(*visit) (outcome, error)

func (s *site) page(path string, p page) {
	pattern := "GET " + path
	if path == "/" {
		pattern = path
	}
	s.mux.Handle(pattern, s.handle(func(v *visit) error { return v.show(p) }))
}

// form routes a POST to an action, which runs once however often the form is submitted. On an error or a preview, the page back is
// rendered again with what the visitor typed.
func (s *site) form(path string, back page, do action) {
	s.mux.Handle("POST "+path, s.handle(func(v *visit) error { return s.handleForm(v, back, do, s.cookie(v.r, signInCookie)) }))
}

// anonymousForm is [site.form] for a form that signs the visitor in. It ignores the cookie, which may differ on a retry.
func (s *site) anonymousForm(path string, back page, do action) {
	s.mux.Handle("POST "+path, s.handle(func(v *visit) error {
		v.actAs("")
		return s.handleForm(v, back, do, "")
	}))
}

func (s *site) handleForm(v *visit, back page, do action, credential string) error {
	if err := v.readForm(); err != nil {
		return err
	}
	if v.r.PostForm.Has("preview") {
		return v.show(back)
	}
	var done outcome
	err := v.screenSecrets()
	if err == nil {
		done, err = s.runOnce(v, newSubmission(v, credential), do)
	}
	if err != nil {
		v.refuse(err)
		return v.show(back)
	}
	v.respond(done)
	return nil
}

// respond redirects after a successful form. A secret must not go into a cookie or a URL, so with one the next page is rendered
// directly instead.
func (v *visit) respond(done outcome) {
	if done.SignIn != nil {
		v.setCookie(signInCookie, done.SignIn.Token, max(-time.Second, time.Until(done.SignIn.Expires)))
	}
	if done.Secret != "" {
		next := v.r.Clone(context.WithValue(v.r.Context(), secretKey{}, done.Secret))
		next.Method = http.MethodGet
		next.URL = &url.URL{Path: done.Next}
		next.PostForm = nil
		v.site.mux.ServeHTTP(v.w, next)
		return
	}
	done.Notice.Form = v.r.URL.EscapedPath()
	v.notify(done.Notice)
	http.Redirect(v.w, v.r, done.Next, http.StatusSeeOther)
}

// pageWithForm routes a page whose one form posts to the page's own path.
func (s *site) pageWithForm(path string, p page, do action) {
	s.page(path, p)
	s.form(path, p, do)
}

// noSuchPage redirects to the nearest page if the URL has a trailing slash, or is a form's (a preview leaves that in the address bar).
// Anything else is a 404.
func (s *site) noSuchPage(v *visit) error {
	here := strings.TrimSuffix(v.r.URL.Path, "/")
	if v.r.Method != http.MethodGet || !s.hasRoute(http.MethodPost, here) && !s.hasRoute(http.MethodGet, here) {
		return apierr.Missing("page")
	}
	http.Redirect(v.w, v.r, s.nearestPage(here), http.StatusSeeOther)
	return nil
}

func (s *site) hasRoute(method, path string) bool {
	_, pattern := s.mux.Handler(&http.Request{Method: method, URL: &url.URL{Path: path}})
	return strings.HasPrefix(pattern, method)
}

func (s *site) nearestPage(here string) string {
	for !s.hasRoute(http.MethodGet, here) {
		here = path.Dir(here)
	}
	return local((&url.URL{Path: here}).String())
}

// rpcMethod is a method of a generated gRPC client.
type rpcMethod[Request, Response proto.Message] func(context.Context, Request, ...grpc.CallOption) (Response, error)

// fetch calls an RPC with a request built from the URL's path and query.
func fetch[Request, Response proto.Message](v *visit, call rpcMethod[Request, Response]) (Response, error) {
	return callWith(v, v.r.URL.Query(), call)
}

// submit calls an RPC with a request built from the URL's path and the posted form.
func submit[Request, Response proto.Message](v *visit, call rpcMethod[Request, Response]) (Response, error) {
	return callWith(v, v.r.PostForm, call)
}

func callWith[Request, Response proto.Message](
	v *visit, values url.Values, call rpcMethod[Request, Response],
) (response Response, err error) {
	var request Request
	request, _ = request.ProtoReflect().New().Interface().(Request)
	if err := bind(request, v.r, values); err != nil {
		return response, err
	}
	return call(v.ctx, request)
}

// listing is a page that shows what one RPC returns.
func listing[Request, Response proto.Message](name, title string, call rpcMethod[Request, Response]) page {
	return func(v *visit) error {
		response, err := fetch(v, call)
		return render(v, name, title, response, err)
	}
}

// rpcAction is an action that calls one RPC, and then redirects to next with a notice. Wildcards in next are filled from the request.
func rpcAction[Request, Response proto.Message](call rpcMethod[Request, Response], message, next string) action {
	return func(v *visit) (outcome, error) {
		_, err := submit(v, call)
		return outcome{Next: v.fillPath(next), Notice: notice{Text: message}}, err
	}
}

// keepListPosition makes an action redirect to the same page and filter of the list that its form was on.
func keepListPosition(do action) action {
	return func(v *visit) (outcome, error) {
		done, err := do(v)
		if position := v.listPosition(); len(position) > 0 {
			done.Next += "?" + position.Encode()
		}
		return done, err
	}
}

// listPosition returns the query parameters that select a list's page and filter.
func (v *visit) listPosition() url.Values {
	position := url.Values{}
	for _, name := range []string{"cursor", "status", "query", "since"} {
		if value := v.Query(name); value != "" {
			position.Set(name, value)
		}
	}
	return position
}

// fillPath replaces the wildcards in path with their values in the current request.
func (v *visit) fillPath(path string) string {
	return wildcard.ReplaceAllStringFunc(path, func(name string) string {
		return url.PathEscape(v.r.PathValue(strings.Trim(name, "{}")))
	})
}

var wildcard = regexp.MustCompile(`\{\w+\}`)

// local reduces target to a path on this site, which prevents open redirects.
func local(target string) string {
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(u.Path, "/") || strings.Contains(u.Path, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return (&url.URL{Path: u.Path, RawQuery: u.Query().Encode(), Fragment: u.Fragment}).String()
}
