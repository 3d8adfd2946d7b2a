package search_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search"
)

func (f forum) reindex(slug string) error {
	return search.Reindex(f.t.Context(), slog.New(slog.DiscardHandler), f.h.DatabaseURL, slug, func(int, int) {})
}

func (f forum) liveIndex() int {
	f.t.Helper()
	return f.h.Count("SELECT id FROM search.indexes WHERE community_id = $1 AND state = 'live'", f.ID)
}

func TestSearchAnswersInFullThroughoutARebuild(t *testing.T) {
	f := newForum(t).setNetwork("read")
	neighbour := f.neighbour()
	neighbour.Article("Apart", "Words.")
	f.fill(3000, "Note", "words")
	f.Article("Backups", "Weekly words.")
	f.AwaitIndex()
	neighbour.AwaitIndex()
	before, untouched, score := f.liveIndex(), neighbour.liveIndex(), f.findAnswer("backups").GetAnswers()[0].GetScore()

	rebuilt := make(chan error, 1)
	go func() { rebuilt <- f.reindex(f.Slug) }()
	for len(rebuilt) == 0 || f.h.Count("SELECT count(*) FROM search.indexes") > 2 {
		require.EqualValues(t, 3001, f.search("words", nil).GetTotal())
		answers := f.findAnswer("backups").GetAnswers()
		require.Len(t, answers, 1)
		require.InEpsilon(t, score, answers[0].GetScore(), 1e-12)
	}
	require.NoError(t, <-rebuilt)
	assert.NotEqual(t, before, f.liveIndex())
	assert.Equal(t, untouched, neighbour.liveIndex())
	assert.ErrorContains(t, f.reindex("nowhere"), `"nowhere"`)
}

var vocabulary = strings.Fields("disk quota backup proxy token cache shard volume")

// history makes random changes to a community.
type history struct {
	forum
	random                    *rand.Rand
	topics, replies, articles []string
}

func (h *history) text() string {
	words := make([]string, 2+h.random.IntN(6))
	for i := range words {
		words[i] = h.pick(vocabulary)
	}
	return strings.Join(words, " ")
}

func (h *history) pick(from []string) string { return from[h.random.IntN(len(from))] }

// step lets a change be refused, as one to a deleted topic is.
func (h *history) step() (err error) {
	ctx, threads := h.Owner.Ctx, h.h.Threads
	switch topic, reply, article := h.pick(h.topics), h.pick(h.replies), h.pick(h.articles); h.random.IntN(16) {
	case 0, 1, 2:
		h.topics = append(h.topics, h.Topic(h.Owner, h.text(), h.text()))
	case 3, 4, 5, 6:
		var made *communityv1.CreateReplyResponse
		made, err = threads.CreateReply(ctx, &communityv1.CreateReplyRequest{Community: h.Slug, TopicId: topic, Content: h.text()})
		if err == nil {
			h.replies = append(h.replies, made.GetPostId())
		}
	case 7:
		h.articles = append(h.articles, h.Article(h.text(), h.text()))
	case 8:
		_, err = threads.MarkSolution(ctx, &communityv1.MarkSolutionRequest{Community: h.Slug, PostId: reply})
	case 9:
		_, err = threads.UpdateTopic(ctx, &communityv1.UpdateTopicRequest{Community: h.Slug, TopicId: topic, Title: new(h.text())})
	case 10:
		_, err = threads.UpdateTopic(ctx, &communityv1.UpdateTopicRequest{
			Community: h.Slug,
			TopicId:   topic,
			Category:  new(h.pick([]string{"general", "staff"})),
		})
	case 11:
		_, err = threads.DeletePost(ctx, &communityv1.DeletePostRequest{Community: h.Slug, PostId: reply})
	case 12:
		_, err = threads.DeleteTopic(ctx, &communityv1.DeleteTopicRequest{Community: h.Slug, TopicId: topic})
	case 13:
		_, err = h.h.Articles.DeleteArticle(ctx, &communityv1.DeleteArticleRequest{Community: h.Slug, Id: article})
	case 14:
		h.changePost(reply, fmt.Sprintf("content = '%s'", h.text())) // Its event is lost.
	case 15:
		h.setNetwork(h.pick([]string{"read", "closed"}))
	}
	return err
}

// answers is all that the index has to say, scores included.
func (h *history) answers() (all []string) {
	for i, word := range vocabulary {
		two := word + " " + vocabulary[(i+1)%len(vocabulary)]
		for _, query := range []string{word, `"` + two + `"`} {
			all = append(all, protojson.Format(h.search(query, &searchv1.SearchFilters{Limit: new(int32(50))})))
		}
		all = append(all, protojson.Format(h.suggest(two)), protojson.Format(h.findAnswer(two)))
	}
	return all
}

func TestIncrementalIndexingMatchesARebuildDespiteDuplicateAndLostEvents(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{forum: newForum(t).setNetwork("read"), random: rand.New(rand.NewPCG(seed, 0))}
			conn, err := nats.Connect(h.h.NATS.URL)
			require.NoError(t, err)
			defer conn.Close()
			heard := make(chan *nats.Msg, 1000)
			_, err = conn.ChanSubscribe("hamlet.events.>", heard)
			require.NoError(t, err)

			h.RestrictedCategory("staff")
			h.topics, h.articles = []string{h.Topic(h.Owner, h.text(), h.text())}, []string{h.Article(h.text(), h.text())}
			h.replies = []string{h.Reply(h.Owner, h.topics[0], h.text())}
			var made int
			for i := range 120 {
				if h.step() == nil {
					made++
				}
				switch {
				case i == 60:
					h.h.Stop(component.Search)
				case i == 80:
					require.NoError(t, h.h.Resume(t.Context(), component.Search))
				case i%3 == 0 && len(heard) > 0:
					old := <-heard
					require.NoError(t, conn.Publish(old.Subject, old.Data))
				}
			}
			require.Greater(t, made, 60)
			h.setNetwork("read").Article("Last", "Its event brings the final turn forward.")
			stacktest.Eventually(t, func(c *assert.CollectT) { assert.Len(c, h.onNetwork("final"), 1) })
			h.AwaitIndex()

			piecemeal, before := h.answers(), h.liveIndex()
			require.True(t, slices.ContainsFunc(piecemeal, func(answer string) bool { return strings.Contains(answer, "staff") }))
			require.NoError(t, h.reindex(""))
			require.NotEqual(t, before, h.liveIndex())
			assert.Equal(t, h.answers(), piecemeal)
		})
	}
}
