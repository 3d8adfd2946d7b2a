package web

func (s *site) homeRoutes() {
	home := listing("home", "Communities", s.communities.ListCommunities)
	s.page("/{$}", home)
	s.form("/communities", home, func(v *visit) (string, error) {
		community, err := submit(v, s.communities.CreateCommunity)
		return local(community.GetUrl()), err
	})
}
