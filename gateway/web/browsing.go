package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const resultsPerPage = 20

func (s *site) browsingRoutes() {
	s.page("/c/{community}", s.topicsPage)
	s.page("/c/{community}/{$}", s.topicsPage)
	s.page("/c/{community}/search", s.searchPage)
	s.page("/c/{community}/u/{user_id}", func(v *visit) error {
		profile, err := fetch(v, s.members.GetUserContext)
		return render(v, "profile", profile.GetUser().GetName(), profile, err)
	})
	s.form("/c/{community}/join", s.topicsPage, func(v *visit) (string, error) {
		if _, err := submit(v, s.members.PutMember); err != nil {
			return "", err
		}
		v.notify("Welcome. You are a member now.")
		return local(cmp.Or(v.Carried("next"), v.In())), nil
	})
}

// Here is the page's own address, for a form that comes back to it.
func (v *visit) Here() string {
	if v.r.Method == http.MethodPost {
		return v.In()
	}
	return v.r.URL.RequestURI()
}

func (s *site) categories(v *visit) ([]*communityv1.Category, error) {
	list, err := fetch(v, s.communities.ListCategories)
	return list.GetCategories(), err
}

func (s *site) topicsPage(v *visit) error {
	topics, topicsErr := fetch(v, s.threads.ListTopics)
	categories, err := s.categories(v)
	return render(v, "topics", "Topics", struct {
		*communityv1.ListTopicsResponse
		Categories []*communityv1.Category
	}{topics, categories}, topicsErr, err)
}

func (s *site) searchPage(v *visit) error {
	data := struct {
		Categories     []*communityv1.Category
		Found          *searchv1.SearchResponse
		Earlier, Later string // offsets
	}{}
	var err error
	if data.Categories, err = s.categories(v); err != nil || strings.TrimSpace(v.Query("query")) == "" {
		return render(v, "search", "Search", data, err)
	}
	offset, _ := strconv.ParseUint(v.Query("offset"), 10, 16)
	data.Found, err = s.search.Search(v.ctx, &searchv1.SearchRequest{Community: v.slug(), Query: v.Query("query"), Filters: &searchv1.SearchFilters{
		SourceTypes: strings.Fields(v.Query("type")), Category: v.Query("category"), SolvedOnly: v.Query("solved") == "true",
		Since: v.Query("since"), Limit: new(int32(resultsPerPage)), Offset: int32(offset),
	}})
	if apierr.Is(err, apierr.InvalidRequest) {
		v.refusal, err = apierr.From(err), nil
	}
	const reachable = 1000
	if offset > 0 {
		data.Earlier = strconv.Itoa(max(0, int(offset)-resultsPerPage))
	}
	if later := int32(offset) + resultsPerPage; later < min(data.Found.GetTotal(), reachable) {
		data.Later = fmt.Sprint(later)
	}
	return render(v, "search", "Search", data, err)
}
