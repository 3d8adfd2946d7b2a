package web

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/httpserve"
)

// page draws a page. Its wildcards and its query parameters are named as the RPCs' fields are.
type page func(*visit) error

// action carries out a form, and says where to go next. Nowhere draws the form's own page again.
type action func(*visit) (next string, err error)

func (s *site) page(path string, draw page) {
	pattern := "GET " + path
	if path == "/" {
		pattern = path
	}
	s.mux.Handle(pattern, s.handle(func(v *visit) error { return v.show(draw) }))
}

// form routes a form, which goes back to its page with all that was typed if it is refused or only previewed.
func (s *site) form(path string, back page, do action) {
	s.mux.Handle("POST "+path, s.handle(func(v *visit) error {
		if err := v.readForm(); err != nil {
			return err
		}
		if v.r.PostForm.Has("preview") {
			return v.show(back)
		}
		next, err := do(v)
		switch {
		case err != nil:
			v.refusal = httpserve.Report(v.ctx, s.Log, err)
		case next != "":
			http.Redirect(v.w, v.r, next, http.StatusSeeOther)
			return nil
		default:
			v.r.PostForm = nil
		}
		return v.show(back)
	}))
}

// pageWithForm routes a page whose one form posts to the page's own path.
func (s *site) pageWithForm(path string, draw page, do action) {
	s.page(path, draw)
	s.form(path, draw, do)
}

// noSuchPage leads to the nearest page from a form's address, which a preview leaves in the address bar, or from a trailing slash.
func (s *site) noSuchPage(v *visit) error {
	routes := func(method, path string) bool {
		_, pattern := s.mux.Handler(&http.Request{Method: method, URL: &url.URL{Path: path}})
		return strings.HasPrefix(pattern, method)
	}
	here := strings.TrimSuffix(v.r.URL.Path, "/")
	if v.r.Method != http.MethodGet || !routes(http.MethodPost, here) && !routes(http.MethodGet, here) {
		return apierr.Missing("page")
	}
	for !routes(http.MethodGet, here) {
		here = path.Dir(here)
	}
	http.Redirect(v.w, v.r, local((&url.URL{Path: here}).String()), http.StatusSeeOther)
	return nil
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
	if err := bind(request.ProtoReflect(), v.r, values); err != nil {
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
func simply[Request, Response proto.Message](call client[Request, Response], notice, next string) action {
	return func(v *visit) (string, error) {
		if _, err := submit(v, call); err != nil {
			return "", err
		}
		v.notify(notice)
		return wildcard.ReplaceAllStringFunc(next, func(name string) string { return url.PathEscape(v.r.PathValue(strings.Trim(name, "{}"))) }), nil
	}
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
