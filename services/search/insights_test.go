package search_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func (f forum) insights(since string) *searchv1.Insights {
	f.t.Helper()
	f.AwaitIndex()
	insights, err := f.h.Insights.GetInsights(f.Owner.Ctx, &searchv1.GetInsightsRequest{Community: f.Slug, Since: since})
	require.NoError(f.t, err)
	return insights
}

// gaps lists each as "count question".
func (f forum) gaps(since string) (lines []string) {
	f.t.Helper()
	for _, gap := range f.insights(since).GetGaps() {
		lines = append(lines, fmt.Sprint(gap.GetCount(), " ", gap.GetQuestion()))
	}
	return lines
}

func TestInsightsCountAndGroupQuestions(t *testing.T) {
	f := newForum(t)
	f.solved("How do I rotate the signing key?", "It expires.", "Run the rotation job.")
	waited := f.Topic(f.Member("member"), "Which mirror is closest?", "From the lab.")
	f.Reply(f.Owner, waited, "The second.")
	f.h.Exec("UPDATE community.topics SET created_at = created_at - interval '1 hour', answer_count = (id = $1)::integer", waited)
	f.AwaitIndex()
	for _, question := range []string{
		"How do I rotate the signing key?", "How do I enable the VPN?", "enabling the VPN", "How do I disable the VPN?", "How can I enable VPN?",
	} {
		f.suggest(question)
	}
	f.search("zeppelin", nil)
	f.search("mirror", &searchv1.SearchFilters{SolvedOnly: true})
	_, err := f.h.Search.PreviewAnswer(t.Context(), &searchv1.PreviewAnswerRequest{Community: f.Slug, Question: "How do I ena"})
	require.NoError(t, err)

	assert.Equal(t, []string{"3 How do I enable the VPN?", "1 zeppelin", "1 How do I disable the VPN?"}, f.gaps(""))
	insights := f.insights("")
	assert.Equal(t, []int32{6, 1, 2}, []int32{insights.GetQuestions(), insights.GetDeflected(), insights.GetTopicsOpened()})
	assert.InDelta(t, 3600, insights.GetMedianSecondsToAnswer().GetValue(), 60)
	assert.Equal(t, []string{"How can I enable VPN?", "enabling the VPN"}, insights.GetGaps()[0].GetOtherWordings())
	latest := insights.GetWeeks()[len(insights.GetWeeks())-1]
	assert.Equal(t, time.Monday, latest.GetStart().AsTime().Weekday())
	assert.EqualValues(t, 6, latest.GetQuestions())
	assert.Equal(t, 1, f.h.Count("SELECT sum(deflections)::integer FROM community.standings"))
	assert.Empty(t, f.neighbour().gaps(""))
}

func TestAModelGroupsOtherWords(t *testing.T) {
	f, _ := newHybridForum(t)
	f.awaitEmbeddings()
	f.suggest("salary")
	f.suggest("bicycle")
	f.search("wage", nil)
	assert.Equal(t, []string{"2 salary", "1 bicycle"}, f.gaps(""))
}

func TestGapsSinceADate(t *testing.T) {
	f := newForum(t)
	f.h.Exec(`WITH added AS (
			INSERT INTO search.gaps SELECT gen_random_uuid(), $1, n, 5, now() - interval '30 days', now(), '{}', false
			FROM generate_series(1, 150) AS n RETURNING id)
		INSERT INTO search.questions (gap_id, asked_at, text, terms, model)
		SELECT id, now() - sign(n) * interval '30 days', 'Old', '{old}', '' FROM added, generate_series(0, 4) AS n`, f.ID)
	f.suggest("Where is the wiki?")
	f.suggest("Where is the wiki?")
	assert.Equal(t, "5 Old", f.gaps("")[0])
	assert.Equal(t, []string{"2 Where is the wiki?", "1 Old"}, f.gaps(time.Now().AddDate(0, 0, -7).Format(time.DateOnly))[:2])
	assert.Len(t, f.gaps("2001-01-01"), 25)
}

func TestAGapClosesOnceItsAskersCanSeeAnAnswer(t *testing.T) {
	f := newForum(t)
	const question = "How do I request a parking permit?"
	insider := f.Member("member")
	f.RestrictedCategory("staff", insider)
	f.suggestAs(insider, question)
	f.suggestAs(f.Member("member"), question)
	assert.True(t, f.insights("").GetGaps()[0].GetRestricted())
	_, err := f.h.Insights.GetInsights(insider.Ctx, &searchv1.GetInsightsRequest{Community: f.Slug})
	stacktest.RequireCode(t, apierr.Forbidden, err)

	topic := f.TopicIn("staff", f.Owner, question, "For the yard.")
	f.Solve(f.Reply(f.Owner, topic, "Ask at the desk."))
	assert.Len(t, f.gaps(""), 1)
	_, err = f.h.Threads.UpdateTopic(f.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: f.Slug, TopicId: topic, Category: new("general")})
	require.NoError(t, err)
	assert.Empty(t, f.gaps(""))
	assert.Zero(t, f.h.Count("SELECT count(*) FROM search.questions"))
}

func TestWhatIsNotRecorded(t *testing.T) {
	f := newForum(t)
	f.suggest("Why is " + f.Owner.Key + " refused by postgres://app:Zk8qP2vLw9@db/shop?")
	assert.Equal(t, []string{"1 Why is [redacted] refused by postgres://app:[redacted]@db/shop?"}, f.gaps(""))
	assert.Zero(t, f.h.Count("SELECT count(*) FROM search.questions q WHERE q::text ILIKE '%Zk8qP2vLw9%'"))

	f.Update(&communityv1.UpdateCommunityRequest{RecordQuestions: new(false)})
	f.suggest("Where is the wiki?")
	assert.Len(t, f.gaps(""), 1)
	assert.EqualValues(t, 2, f.insights("").GetQuestions())

	_, err := f.h.Communities.DeleteCommunity(f.Owner.Ctx, &communityv1.DeleteCommunityRequest{Community: f.Slug})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, f.h.Count("SELECT (SELECT count(*) FROM search.questions) + (SELECT count(*) FROM search.question_counts)"))
	})
}

func TestRecordingCannotHoldUpOrFailAQuestion(t *testing.T) {
	f := newForum(t)
	release := f.h.Lock("LOCK search.question_counts")
	defer release()
	f.suggest("Where is the wiki?")
	f.h.AwaitBlocked(1)
	assert.Equal(t, "low", f.suggest("Where is the wiki?").GetConfidence())
}

func TestLongQuestionsKeepTheirSubjectAndASearchClosesOnceItFinds(t *testing.T) {
	f := newForum(t)
	const closing = " Has anyone seen this before? Any ideas on what we should try?"
	f.suggest(
		"Since Monday our registry fails with an x509 error on every pull from the build nodes, and nothing was changed there." + closing,
	)
	f.suggest("Customers in two regions get each invoice twice at the end of the month, although the ledger has only one entry." + closing)
	f.search("quokka", nil)
	assert.Len(t, f.gaps(""), 3)
	f.Topic(f.Owner, "Mascots", "Ours is a quokka.")
	assert.Len(t, f.gaps(""), 2)
}
