package web

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const adminPath = "/c/{community}/admin"

func (s *site) settingsRoutes() {
	settings := needs("admin", func(v *visit) error { return render(v, "settings", "Settings", struct{}{}) })
	s.pageWithForm(adminPath, settings, simply(s.communities.UpdateCommunity, "The settings are saved.", adminPath))
	s.form(adminPath+"/delete", settings, func(v *visit) (string, error) {
		if !strings.EqualFold(strings.TrimSpace(v.r.PostForm.Get("confirm")), v.slug()) {
			return "", apierr.Invalid("confirm", "must be %q", v.slug())
		}
		return simply(s.communities.DeleteCommunity, "The community is deleted.", "/")(v)
	})
	s.mux.Handle("POST "+adminPath+"/export", s.handle(s.export))
	s.page(adminPath+"/audit", listing("audit", "Audit log", s.audit.ListAuditEntries))

	const categoriesPath = adminPath + "/categories"
	s.pageWithForm(categoriesPath, s.categoriesPage, simply(s.communities.CreateCategory, "The category is created.", categoriesPath))
	s.form(categoriesPath+"/{slug}", s.categoriesPage, simply(s.communities.UpdateCategory, "The category is saved.", categoriesPath))
	s.form(categoriesPath+"/{slug}/delete", s.categoriesPage, simply(s.communities.DeleteCategory, "The category is deleted.", categoriesPath))
}

func (s *site) categoriesPage(v *visit) error {
	var data struct {
		Categories []*communityv1.Category
		Groups     []string
	}
	// A group that the form left out would be taken off its category when that is saved.
	request := &communityv1.ListGroupsRequest{Community: v.slug(), Limit: new(int32(200))}
	for more := true; more; more = request.GetCursor() != "" {
		groups, err := s.groups.ListGroups(v.ctx, request)
		if err != nil {
			return err
		}
		for _, group := range groups.GetGroups() {
			data.Groups = append(data.Groups, group.GetSlug())
		}
		request.Cursor = groups.GetNextCursor().GetValue()
	}
	var err error
	data.Categories, err = s.categories(v)
	return render(v, "categories", "Categories", data, err)
}

// export is the REST route, with the visitor's sign-in as its credential.
func (s *site) export(v *visit) error {
	return v.show(needs("admin", func(v *visit) error {
		slug := v.Community.GetSlug()
		request, err := http.NewRequestWithContext(v.ctx, http.MethodGet, "/api/v1/communities/"+slug+"/export", http.NoBody)
		if err != nil {
			return err
		}
		v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%s.jsonl"`, slug, time.Now().Format(time.DateOnly)))
		s.REST.ServeHTTP(v.w, request)
		return nil
	}))
}
