package web

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/text/markdown"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// timeForExtras is how long a page waits for what it can do without.
const timeForExtras = time.Second

// visit is one request for a page. Templates see what it exports.
type visit struct {
	site *site
	w    http.ResponseWriter
	r    *http.Request
	ctx  context.Context

	// Me is nil for a stranger, and Community outside a community.
	Me        *communityv1.User
	Community *communityv1.Community
	// PendingApprovals and OpenFlags are counted for moderators.
	PendingApprovals, OpenFlags int32
	Notice                      notice
	// Secret is a key or a link that was just made.
	Secret string

	refusal *refusal
	charged bool
	// wrote is set by a write that succeeded, and mayHaveWritten by one whose answer was lost and that is not safe to repeat.
	wrote, mayHaveWritten bool
	// typedTextIsShown is set once the page has the form that was sent, or its text.
	typedTextIsShown bool
	markdown         *markdown.Page
	categories       func() ([]*communityv1.Category, error)
}

type secretKey struct{}

type visitKey struct{}

// handle runs a page or an action as the visitor whose cookie came with the request.
func (s *site) handle(run func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{site: s, w: w, r: r, markdown: s.renderer.NewPage(r.Context())}
		v.Secret, _ = r.Context().Value(secretKey{}).(string)
		v.categories = sync.OnceValues(func() ([]*communityv1.Category, error) {
			list, err := fetch(v, s.communities.ListCategories)
			return list.GetCategories(), err
		})
		v.actAs(s.cookie(r, signInCookie))
		if err := run(v); err != nil && r.Context().Err() == nil {
			v.fail(err)
		}
	})
}

// actAs ignores any Authorization header, which may be a proxy's.
func (v *visit) actAs(token string) {
	from := origin.From(v.r.Context())
	from.Transport, from.Authorization = origin.Web, ""
	if token != "" {
		from.Authorization = "Bearer " + token
	}
	v.ctx = origin.With(context.WithValue(v.r.Context(), visitKey{}, v), from)
}

// show draws a page, once it knows who is looking and where they are.
func (v *visit) show(draw page) error {
	if err := v.identify(); err != nil {
		return err
	}
	if slug := v.r.PathValue("community"); slug != "" && v.Community == nil {
		if err := v.enter(slug); err != nil {
			return err
		}
	}
	return draw(v)
}

// identify makes a stranger of someone whose sign-in has ended.
func (v *visit) identify() (err error) {
	if origin.From(v.ctx).Authorization == "" || v.Me != nil {
		return nil
	}
	v.Me, err = v.site.accounts.GetMe(v.ctx, &communityv1.GetMeRequest{})
	if apierr.Is(err, apierr.Unauthenticated) {
		v.clearCookie(signInCookie)
		v.actAs("")
		return nil
	}
	return err
}

// enter goes without the counts in the header, rather than fail or hold up a page for them.
func (v *visit) enter(slug string) (err error) {
	if v.Community, err = v.site.communities.GetCommunity(v.ctx, &communityv1.GetCommunityRequest{Community: slug}); err != nil || !v.Is("moderator") {
		return err
	}
	ctx, cancel := context.WithTimeout(v.ctx, timeForExtras)
	defer cancel()
	one := new(int32(1))
	flags, _ := v.site.flags.ListFlags(ctx, &communityv1.ListFlagsRequest{Community: slug, Status: "open", Limit: one, Brief: true})
	approvals, _ := v.site.approvals.ListApprovals(ctx, &approvalsv1.ListApprovalsRequest{Community: slug, Status: "pending", Limit: one, Brief: true})
	v.PendingApprovals, v.OpenFlags = approvals.GetPendingCount(), flags.GetOpenCount()
	return nil
}

func (v *visit) slug() string { return v.r.PathValue("community") }

// In is a path in the community, from its segments.
func (v *visit) In(segments ...string) string {
	path := []string{"/c", url.PathEscape(cmp.Or(v.Community.GetSlug(), v.slug()))}
	for _, segment := range segments {
		path = append(path, url.PathEscape(segment))
	}
	return strings.Join(path, "/")
}

// At reports whether the page lies under one of these paths in the community.
func (v *visit) At(sections ...string) bool {
	here := strings.TrimPrefix(v.r.URL.Path, "/c/"+v.slug()) + "/"
	return slices.ContainsFunc(sections, func(section string) bool {
		return strings.HasPrefix(here, section+"/") && (section != "" || here == "/")
	})
}

// ListPath is the path of the page, or for a form that was refused of the list that it is under.
func (v *visit) ListPath() string { return v.site.nearestPage(v.r.URL.Path) }

// Query is a parameter of the page's URL.
func (v *visit) Query(name string) string { return v.r.URL.Query().Get(name) }

// With is the page's query with one parameter changed, and back on the first page unless that is the change.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	query.Del("offset")
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return "?" + query.Encode()
}

// CategoryName is what people call a category. It falls back on the slug.
func (v *visit) CategoryName(slug string) string {
	categories, _ := v.categories()
	for _, category := range categories {
		if category.GetSlug() == slug {
			return category.GetName()
		}
	}
	return slug
}

// Markdown renders a post or a message.
func (v *visit) Markdown(source string) (template.HTML, error) { return v.markdown.Post(source) }

// Article renders an article.
func (v *visit) Article(source string) (template.HTML, error) { return v.markdown.Article(source) }
