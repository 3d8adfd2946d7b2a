package web

func (s *site) homeRoutes() {
	home := listing("home", "Communities", s.communities.ListCommunities)
	s.page("/{$}", home)
	s.form("/communities", home, func(v *visit) (outcome, error) {
		community, err := submit(v, s.communities.CreateCommunity)
		return outcome{Next: local(community.GetUrl()), Notice: succeeded("The community is created.")}, err
	})
}
