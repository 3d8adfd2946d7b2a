package search_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestWhatACallerMayNotSeeIsNeverFound(t *testing.T) {
	f := newForum(t)
	insider, member, agent := f.Member("member"), f.Member("member"), f.GatedAgent()
	f.RestrictedCategory("staff", insider)
	f.Solve(f.Reply(f.Owner, f.TopicIn("staff", f.Owner, "Restricted", "Salaries."), "Agreed."))
	_, err := f.h.Articles.CreateArticle(f.Owner.Ctx,
		&communityv1.CreateArticleRequest{Community: f.Slug, Category: "staff", Title: "Restricted", Content: "Bands."})
	require.NoError(t, err)

	_, err = f.h.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: f.Slug,
		Category:  "general",
		Title:     "Pending",
		Content:   "Held.",
	})
	require.Error(t, err)

	neighbour := f.neighbour()
	neighbour.Article("Foreign", "Elsewhere.")
	neighbour.AwaitIndex()
	require.Len(t, neighbour.find("foreign"), 1)

	topic := f.Topic(f.Owner, "Open", "For all.")
	deleted := f.Reply(f.Owner, topic, "Deleted.")
	f.AwaitIndex()
	require.Len(t, f.find("deleted"), 1)
	f.changePost(deleted, "deleted_at = now()")
	f.Reply(f.Owner, topic, "Still here.")
	f.AwaitIndex()

	for _, caller := range []stacktest.Actor{{Ctx: t.Context()}, member, agent} {
		assert.EqualValues(t, 2, f.searchAs(caller, "open", nil).GetTotal())
		for _, word := range []string{"restricted", "pending", "deleted", "foreign"} {
			response := f.searchAs(caller, word, nil)
			assert.Zero(t, response.GetTotal(), word)
			assert.Empty(t, response.GetResults(), word)
			assert.Empty(t, f.suggestAs(caller, word).GetAnswers(), word)
		}
	}
	for _, caller := range []stacktest.Actor{insider, f.Owner} {
		assert.EqualValues(t, 3, f.searchAs(caller, "restricted", nil).GetTotal())
		assert.Len(t, f.suggestAs(caller, "restricted").GetAnswers(), 2)
	}

	for _, category := range []string{"staff", "nonexistent"} {
		_, err := f.h.Search.Search(member.Ctx, &searchv1.SearchRequest{
			Community: f.Slug,
			Query:     "!!!",
			Filters:   &searchv1.SearchFilters{Category: category},
		})
		assert.Contains(t, stacktest.RequireCode(t, apierr.NotFound, err).Message, "list_categories")
	}
}

func TestRefusals(t *testing.T) {
	f := newForum(t)
	private := f.neighbour()
	private.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	unscoped := f.Agent(&communityv1.CreateAgentRequest{Name: "unscoped", Scopes: []string{"user:read"}})
	requireBoth := func(ctx context.Context, code apierr.Code, community string) {
		t.Helper()
		_, err := f.h.Search.Search(ctx, &searchv1.SearchRequest{Community: community, Query: "x"})
		stacktest.RequireCode(t, code, err)
		_, err = f.h.Search.SuggestAnswer(ctx, &searchv1.SuggestAnswerRequest{Community: community, Question: "x"})
		stacktest.RequireCode(t, code, err)
	}
	requireBoth(f.h.As("hmlt_live_unknown"), apierr.Unauthenticated, f.Slug)
	requireBoth(unscoped.Ctx, apierr.Forbidden, f.Slug)
	requireBoth(f.h.WithKey(f.Owner, "network").Ctx, apierr.Forbidden, f.Slug)
	requireBoth(f.Owner.Ctx, apierr.NotFound, "nonexistent")
	requireBoth(f.Owner.Ctx, apierr.NotFound, private.Slug)
	requireBoth(private.TrustedAgent().Ctx, apierr.NotFound, f.Slug)

	_, err := f.h.Search.GetIndexStatus(f.Member("moderator").Ctx, &searchv1.GetIndexStatusRequest{Community: f.Slug})
	stacktest.RequireCode(t, apierr.Forbidden, err)

	f.h.Stop(component.Community)
	requireBoth(f.Owner.Ctx, apierr.Internal, f.Slug)
}

func TestInvalidRequestsNameTheirField(t *testing.T) {
	f := newForum(t)
	search := func(query string, filters *searchv1.SearchFilters) error {
		_, err := f.h.Search.Search(f.Owner.Ctx, &searchv1.SearchRequest{Community: f.Slug, Query: query, Filters: filters})
		return err
	}
	suggest := func(question string, limit int32) error {
		_, err := f.h.Search.SuggestAnswer(f.Owner.Ctx, &searchv1.SuggestAnswerRequest{
			Community: f.Slug,
			Question:  question,
			Limit:     &limit,
		})
		return err
	}
	require.NoError(t, search(strings.Repeat("語", 1000), nil))
	require.NoError(t, suggest(strings.Repeat("語", 20_000), 10))

	for _, c := range []struct {
		err        error
		path, says string
	}{
		{search("", nil), "query", "required"},
		{search("a\x00b", nil), "query", "NUL"},
		{search(strings.Repeat("語", 1001), nil), "query", "1000"},
		{search("x", &searchv1.SearchFilters{Limit: new(int32(0))}), "filters.limit", "50"},
		{search("x", &searchv1.SearchFilters{Limit: new(int32(51))}), "filters.limit", "50"},
		{search("x", &searchv1.SearchFilters{Offset: -1}), "filters.offset", "0"},
		{search("x", &searchv1.SearchFilters{SourceTypes: []string{"reply"}}), "filters.source_types[0]", "post"},
		{search("x", &searchv1.SearchFilters{Since: "31/01/2026"}), "filters.since", "ISO 8601"},
		{suggest("", 5), "question", "required"},
		{suggest("a\x00b", 5), "question", "NUL"},
		{suggest(strings.Repeat("語", 20_001), 5), "question", "20000"},
		{suggest("x", 0), "limit", "10"},
		{suggest("x", 11), "limit", "10"},
	} {
		violations := stacktest.RequireCode(t, apierr.InvalidRequest, c.err).Violations
		require.Len(t, violations, 1)
		assert.Equal(t, c.path, violations[0].Path)
		assert.Contains(t, violations[0].Message, c.says)
	}
}
