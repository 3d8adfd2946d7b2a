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

// page draws a page. Its wildcards and its query parameters are named as the RPCs' fields are.
type page func(*visit) error

// action carries out a form.
type action func(*visit) (outcome, error)

func (s *site) page(path string, draw page) {
	pattern := "GET " + path
	if path == "/" {
		pattern = path
	}
	s.mux.Handle(pattern, s.handle(func(v *visit) error { return v.show(draw) }))
}

// form routes a form, which goes back to its page with all that was typed if it is refused or only previewed.
// However often it is sent, it is carried out once.
func (s *site) form(path string, back page, do action) {
	s.mux.Handle("POST "+path, s.handle(func(v *visit) error { return s.receive(v, back, do, s.cookie(v.r, signInCookie)) }))
}

// anonymousForm is [site.form] for one that signs its sender in, and so may be repeated with another cookie.
func (s *site) anonymousForm(path string, back page, do action) {
	s.mux.Handle("POST "+path, s.handle(func(v *visit) error {
		v.actAs("")
		return s.receive(v, back, do, "")
	}))
}

func (s *site) receive(v *visit, back page, do action, credential string) error {
	if err := v.readForm(); err != nil {
		return err
	}
	if v.r.PostForm.Has("preview") {
		return v.show(back)
	}
	done, err := s.once(v, newSubmission(v, credential), do)
	if err != nil {
		v.refuse(err)
		return v.show(back)
	}
	v.conclude(done)
	return nil
}

// conclude answers a form that was carried out. A secret is in no cookie or address, so its page is the answer itself.
func (v *visit) conclude(done outcome) {
	if done.SignIn != nil {
		v.setCookie(signInCookie, done.SignIn.Token, max(-time.Second, time.Until(done.SignIn.Expires)))
	}
	if done.Secret != "" {
		next := v.r.Clone(context.WithValue(v.r.Context(), secretKey{}, done.Secret))
		next.Method, next.URL, next.PostForm = http.MethodGet, &url.URL{Path: done.Next}, nil
		v.site.mux.ServeHTTP(v.w, next)
		return
	}
	done.Notice.Form = v.r.URL.EscapedPath()
	v.notify(done.Notice)
	http.Redirect(v.w, v.r, done.Next, http.StatusSeeOther)
}

// pageWithForm routes a page whose one form posts to the page's own path.
func (s *site) pageWithForm(path string, draw page, do action) {
	s.page(path, draw)
	s.form(path, draw, do)
}

// noSuchPage leads to the nearest page from a form's address, which a preview leaves in the address bar, or from a trailing slash.
func (s *site) noSuchPage(v *visit) error {
	here := strings.TrimSuffix(v.r.URL.Path, "/")
	if v.r.Method != http.MethodGet || !s.routes(http.MethodPost, here) && !s.routes(http.MethodGet, here) {
		return apierr.Missing("page")
	}
	http.Redirect(v.w, v.r, s.nearestPage(here), http.StatusSeeOther)
	return nil
}

func (s *site) routes(method, path string) bool {
	_, pattern := s.mux.Handler(&http.Request{Method: method, URL: &url.URL{Path: path}})
	return strings.HasPrefix(pattern, method)
}

func (s *site) nearestPage(here string) string {
	for !s.routes(http.MethodGet, here) {
		here = path.Dir(here)
	}
	return local((&url.URL{Path: here}).String())
}

// client is a method of a generated gRPC client.
type client[Request, Response proto.Message] func(context.Context, Request, ...grpc.CallOption) (Response, error)

// fetch calls an RPC with the fields that the page's URL gives.
func fetch[Request, Response proto.Message](v *visit, call client[Request, Response]) (Response, error) {
	return callWith(v, v.r.URL.Query(), call)
}

// submit calls an RPC with the fields that the form and its path give.
func submit[Request, Response proto.Message](v *visit, call client[Request, Response]) (Response, error) {
	return callWith(v, v.r.PostForm, call)
}

func callWith[Request, Response proto.Message](v *visit, values url.Values, call client[Request, Response]) (response Response, err error) {
	var request Request
	request, _ = request.ProtoReflect().New().Interface().(Request)
	if err := bind(request, v.r, values); err != nil {
		return response, err
	}
	return call(v.ctx, request)
}

// listing is a page that shows what one RPC returns.
func listing[Request, Response proto.Message](name, title string, call client[Request, Response]) page {
	return func(v *visit) error {
		response, err := fetch(v, call)
		return render(v, name, title, response, err)
	}
}

// simply is an action that makes one RPC, says so, and goes to a path in which the form's own wildcards are filled in.
func simply[Request, Response proto.Message](call client[Request, Response], said, next string) action {
	return func(v *visit) (outcome, error) {
		_, err := submit(v, call)
		return outcome{Next: v.fill(next), Notice: notice{Text: said}}, err
	}
}

// inPlace is an action that goes back to the part of a list that its form was on.
func inPlace(do action) action {
	return func(v *visit) (outcome, error) {
		done, err := do(v)
		if place := v.place(); len(place) > 0 {
			done.Next += "?" + place.Encode()
		}
		return done, err
	}
}

// place has the parameters that say which part of a list a page shows.
func (v *visit) place() url.Values {
	place := url.Values{}
	for _, name := range []string{"cursor", "status", "query"} {
		if value := v.Query(name); value != "" {
			place.Set(name, value)
		}
	}
	return place
}

// fill gives a path's wildcards the values that the request's own have.
func (v *visit) fill(path string) string {
	return wildcard.ReplaceAllStringFunc(path, func(name string) string { return url.PathEscape(v.r.PathValue(strings.Trim(name, "{}"))) })
}

var wildcard = regexp.MustCompile(`\{\w+\}`)

// local keeps a visitor on this site, whatever a link or a form asked for.
func local(target string) string {
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(u.Path, "/") || strings.Contains(u.Path, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return (&url.URL{Path: u.Path, RawQuery: u.Query().Encode(), Fragment: u.Fragment}).String()
}
