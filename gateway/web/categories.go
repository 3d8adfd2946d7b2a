package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) categoryRoutes() {
	const listPath = adminPath + "/categories"
	const categoryPath = listPath + "/{slug}"
	s.pageWithForm(listPath, s.categoriesPage, rpcAction(s.communities.CreateCategory, "The category is created.", listPath))
	s.pageWithForm(categoryPath, s.categoryPage, rpcAction(s.communities.UpdateCategory, "The category is saved.", listPath))
	s.form(categoryPath+"/delete", s.categoryPage, rpcAction(s.communities.DeleteCategory, "The category is deleted.", listPath))
}

func (s *site) categoriesPage(v *visit) error {
	groups, err := s.allGroups(v)
	if err != nil {
		return err
	}
	categories, err := v.categories()
	return render(v, "categories", "Categories", struct {
		Categories []*communityv1.Category
		Groups     []*communityv1.Group
	}{categories, groups}, err)
}

func (s *site) categoryPage(v *visit) error {
	groups, err := s.allGroups(v)
	if err != nil {
		return err
	}
	category, err := fetch(v, s.communities.GetCategory)
	return render(v, "category", category.GetName(), struct {
		Category *communityv1.Category
		Groups   []*communityv1.Group
	}{category, groups}, err)
}

// allGroups reads every page of groups, because saving the form would remove from the category any group that it did not list.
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
