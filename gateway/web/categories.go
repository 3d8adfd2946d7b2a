package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) categoryRoutes() {
	const listPath, categoryPath = adminPath + "/categories", adminPath + "/categories/{slug}"
	s.pageWithForm(listPath, s.categoriesPage, simply(s.communities.CreateCategory, "The category is created.", listPath))
	s.pageWithForm(categoryPath, s.categoryPage, simply(s.communities.UpdateCategory, "The category is saved.", listPath))
	s.form(categoryPath+"/delete", s.categoryPage, simply(s.communities.DeleteCategory, "The category is deleted.", listPath))
}

func (s *site) categoriesPage(v *visit) error {
	groups, groupsErr := s.allGroups(v)
	categories, err := v.categories()
	return render(v, "categories", "Categories", struct {
		Categories []*communityv1.Category
		Groups     []*communityv1.Group
	}{categories, groups}, groupsErr, err)
}

func (s *site) categoryPage(v *visit) error {
	groups, groupsErr := s.allGroups(v)
	category, err := fetch(v, s.communities.GetCategory)
	return render(v, "category", category.GetName(), struct {
		Category *communityv1.Category
		Groups   []*communityv1.Group
	}{category, groups}, groupsErr, err)
}

// allGroups reads every page, since a group that a form left out would be taken off its category when that is saved.
func (s *site) allGroups(v *visit) (groups []*communityv1.Group, err error) {
	request := &communityv1.ListGroupsRequest{Community: v.slug(), Limit: new(int32(200))}
	for more := true; more; more = request.GetCursor() != "" {
		list, err := s.groups.ListGroups(v.ctx, request)
		if err != nil {
			return nil, err
		}
		groups = append(groups, list.GetGroups()...)
		request.Cursor = list.GetNextCursor().GetValue()
	}
	return groups, nil
}
