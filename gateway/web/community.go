package web

import (
	"cmp"
	"net/http"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) communityRoutes() {
	s.page("/c/{community}", s.topicsPage)
	s.page("/c/{community}/{$}", s.topicsPage)
	s.page("/c/{community}/search", s.searchPage)
	s.page("/c/{community}/u/{user_id}", s.profilePage)
	s.form("/c/{community}/join", s.topicsPage, func(v *visit) (outcome, error) {
		_, err := submit(v, s.members.PutMember)
		return outcome{Next: local(cmp.Or(v.Param("next"), v.In())), Notice: succeeded("Welcome. You are a member now.")}, err
	})
	s.form("/c/{community}/u/{user_id}/leave", s.profilePage,
		rpcAction(s.members.RemoveMember, "You have left the community. What you wrote stays.", "/"))
}

func (s *site) profilePage(v *visit) error {
	profile, err := fetch(v, s.members.GetUserContext)
	return render(v, "profile", profile.GetUser().GetName(), profile, err)
}

// Here is the page's own address, for a form that comes back to it.
func (v *visit) Here() string {
	if v.r.Method == http.MethodPost {
		return v.In()
	}
	return v.r.URL.RequestURI()
}

func (s *site) topicsPage(v *visit) error {
	topics, err := fetch(v, s.threads.ListTopics)
	if err != nil {
		return err
	}
	watch := v.watchButton("categories", v.Query("category"), "category")
	if tag := v.Query("tag"); tag != "" {
		watch = v.watchButton("tags", tag, "tag")
	}
	categories, err := v.categories()
	return render(v, "topics", "Topics", struct {
		*communityv1.ListTopicsResponse
		Categories []*communityv1.Category
		Watch      *watchButton
	}{topics, categories, watch}, err)
}
