package community_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestArticlesFollowTheirCategory(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.RestrictedCategory("staff")
	open := acme.Article("On call", "# Rota\n")
	restricted, err := h.Articles.CreateArticle(acme.Owner.Ctx, &communityv1.CreateArticleRequest{
		Community: "acme", Title: "On call", Content: "Numbers", Category: "staff",
	})
	require.NoError(t, err)
	assert.Equal(t, h.URL+"/c/acme/kb/on-call-2", restricted.GetUrl())

	got, err := h.Articles.GetArticle(t.Context(), &communityv1.GetArticleRequest{Community: "acme", Id: "on-call"})
	require.NoError(t, err)
	assert.Equal(t, "# Rota\n", got.GetContent())
	assert.Nil(t, got.GetCategory())
	_, err = h.Articles.GetArticle(t.Context(), &communityv1.GetArticleRequest{Community: "acme", Id: restricted.GetId()})
	stacktest.RequireCode(t, apierr.NotFound, err)

	listed := func(ctx context.Context, category string) (ids []string) {
		list, err := h.Articles.ListArticles(ctx, &communityv1.ListArticlesRequest{Community: "acme", Category: category})
		require.NoError(t, err)
		for _, article := range list.GetArticles() {
			ids = append(ids, article.GetId())
		}
		return ids
	}
	assert.Equal(t, []string{open}, listed(acme.TrustedAgent().Ctx, ""))
	assert.Equal(t, []string{open, restricted.GetId()}, listed(acme.Owner.Ctx, ""))
	assert.Equal(t, []string{restricted.GetId()}, listed(acme.Owner.Ctx, "staff"))
}

func TestSearchFollowsAnArticlesLife(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.RestrictedCategory("staff")
	id := acme.Article("On call", "kestrel")
	update := func(req *communityv1.UpdateArticleRequest) {
		req.Community, req.Id = "acme", "on-call"
		_, err := h.Articles.UpdateArticle(acme.Owner.Ctx, req)
		require.NoError(t, err)
	}

	update(&communityv1.UpdateArticleRequest{Title: new("The rota"), Content: new("buzzard")})
	assert.Empty(t, acme.Find("kestrel"))
	assert.Equal(t, []string{id}, acme.Find("rota buzzard"))
	assert.Equal(t, "buzzard", acme.Thread(id).GetPosts()[0].GetContent(), "get_topic reads what search gave")

	update(&communityv1.UpdateArticleRequest{Category: new("staff")})
	assert.Empty(t, acme.Find("buzzard"))
	update(&communityv1.UpdateArticleRequest{Category: new("")})
	assert.Equal(t, []string{id}, acme.Find("buzzard"))

	_, err := h.Articles.DeleteArticle(acme.Owner.Ctx, &communityv1.DeleteArticleRequest{Community: "acme", Id: id})
	require.NoError(t, err)
	assert.Empty(t, acme.Find("buzzard"))
	_, err = h.Articles.GetArticle(t.Context(), &communityv1.GetArticleRequest{Community: "acme", Id: "on-call"})
	stacktest.RequireCode(t, apierr.NotFound, err)
}
