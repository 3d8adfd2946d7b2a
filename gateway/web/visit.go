package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/origin"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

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
	// Notice says how the last form went.
	Notice string
	// Secret is a key or a link that was just made, and is shown this once.
	Secret string

	refusal *apierr.Error // of the form that was sent
	charged bool
}

type visitKey struct{}

// handle runs a page or an action as the visitor whose cookie came with the request.
func (s *site) handle(run func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{site: s, w: w, r: r}
		v.actAs(s.cookie(r, signInCookie))
		if err := run(v); err != nil {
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

// enter goes without the counts in the header, rather than fail a page for them.
func (v *visit) enter(slug string) (err error) {
	if v.Community, err = v.site.communities.GetCommunity(v.ctx, &communityv1.GetCommunityRequest{Community: slug}); err != nil || !v.Is("moderator") {
		return err
	}
	one := new(int32(1))
	approvals, _ := v.site.approvals.ListApprovals(v.ctx, &approvalsv1.ListApprovalsRequest{Community: slug, Status: "pending", Limit: one})
	flags, _ := v.site.flags.ListFlags(v.ctx, &communityv1.ListFlagsRequest{Community: slug, Status: "open", Limit: one})
	v.PendingApprovals, v.OpenFlags = approvals.GetPendingCount(), flags.GetOpenCount()
	return nil
}

func (v *visit) slug() string { return v.r.PathValue("community") }

// Is reports whether the visitor has at least this role. It chooses what to show; the services decide what is allowed.
func (v *visit) Is(role string) bool {
	return authz.ParseRole(v.Community.GetRole().GetValue()) >= authz.ParseRole(role)
}

// Owns reports whether the visitor may change what this author wrote.
func (v *visit) Owns(authorID string) bool {
	return v.Me != nil && v.Me.GetId() == authorID || v.Is("moderator")
}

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

// chargedOnce counts all the reads of a visit as one request. Every write counts.
type chargedOnce struct{ grpc.ClientConnInterface }

func (c chargedOnce) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	v, _ := ctx.Value(visitKey{}).(*visit)
	if rule, err := authz.RuleFor(method); err == nil && rule.ReadOnly && v.charged {
		from := origin.From(ctx)
		from.Charged = true
		ctx = origin.With(ctx, from)
	}
	err := c.ClientConnInterface.Invoke(ctx, method, request, response, options...)
	v.charged = v.charged || !apierr.Is(err, apierr.RateLimited)
	return err
}
