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

// optionalDataTimeout limits the wait for data that a page can be rendered without.
const optionalDataTimeout = time.Second

// visit is one request for a page. Templates can use its exported fields and methods.
type visit struct {
	site *site
	w    http.ResponseWriter
	r    *http.Request
	ctx  context.Context

	// Me is nil for an anonymous visitor. Community is nil on pages outside a community.
	Me        *communityv1.User
	Community *communityv1.Community
	// PendingApprovals and OpenFlags count those that the visitor may review.
	PendingApprovals, OpenFlags int32
	Notice                      notice
	// Secret is a key or a link that was just made.
	Secret string

	// FoundSecrets quotes what stopped the form that was just sent.
	FoundSecrets []string

	refusal *refusal
	// charged is set once the visit has counted against the rate limit.
	charged bool
	// wrote is set when a write succeeds. mayHaveWritten is set when the response to a non-idempotent write is lost.
	wrote, mayHaveWritten bool
	// typedTextIsShown is set once the page has rendered the submitted form, or its text.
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
		err := run(v)
		if err != nil && r.Context().Err() == nil {
			v.fail(err)
		}
	})
}

// actAs sets the credential for the visit's RPCs. It ignores any Authorization header, which a proxy may have added.
func (v *visit) actAs(token string) {
	from := origin.From(v.r.Context())
	from.Transport = origin.Web
	from.Authorization = ""
	if token != "" {
		from.Authorization = "Bearer " + token
	}
	v.ctx = origin.With(context.WithValue(v.r.Context(), visitKey{}, v), from)
}

// show loads the visitor and the community, and then renders the page.
func (v *visit) show(p page) error {
	if err := v.loadUser(); err != nil {
		return err
	}
	if slug := v.r.PathValue("community"); slug != "" && v.Community == nil {
		if err := v.loadCommunity(slug); err != nil {
			return err
		}
	}
	return p(v)
}

// loadUser sets v.Me. If the sign-in has expired, it clears the cookie and continues anonymously.
func (v *visit) loadUser() (err error) {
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

// loadCommunity sets v.Community and the header's counts. A count that is slow or fails is left at zero.
func (v *visit) loadCommunity(slug string) (err error) {
	v.Community, err = v.site.communities.GetCommunity(v.ctx, &communityv1.GetCommunityRequest{Community: slug})
	if err != nil || !v.Reviews() {
		return err
	}
	ctx, cancel := context.WithTimeout(v.ctx, optionalDataTimeout)
	defer cancel()
	one := new(int32(1))
	if v.Is("moderator") {
		flags, _ := v.site.flags.ListFlags(ctx, &communityv1.ListFlagsRequest{Community: slug, Status: "open", Limit: one, Brief: true})
		v.OpenFlags = flags.GetOpenCount()
	}
	approvals, _ := v.site.approvals.ListApprovals(ctx, &approvalsv1.ListApprovalsRequest{
		Community: slug,
		Status:    "pending",
		Limit:     one,
		Brief:     true,
	})
	v.PendingApprovals = approvals.GetPendingCount()
	return nil
}

func (v *visit) slug() string { return v.r.PathValue("community") }

// In builds a path under the current community from its segments.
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

// ListPath is the page's path. After a failed form, it is the path of the list that the form belongs to.
func (v *visit) ListPath() string { return v.site.nearestPage(v.r.URL.Path) }

// Query is a parameter of the page's URL.
func (v *visit) Query(name string) string { return v.r.URL.Query().Get(name) }

// With returns the page's query string with one parameter changed. It resets paging, unless the parameter is the cursor or offset.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	query.Del("offset")
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return "?" + query.Encode()
}

// CategoryName returns a category's display name, or its slug if that is unknown.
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
