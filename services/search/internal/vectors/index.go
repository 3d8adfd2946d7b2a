package vectors

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/embedding"
	"github.com/hamlet/hamlet/services/search/internal/section"
)

const (
	// questionTimeout is how long a question waits for the model.
	questionTimeout = time.Second
	// failureCooldown is how long questions skip the model after it fails, so that they do not all time out.
	failureCooldown = 5 * time.Second

	// maxConcurrentQuestions bounds the memory of an in-process model, which takes 4 MiB for each long text.
	maxConcurrentQuestions = 16

	// A question uses several cores, since someone is waiting for it. The backlog uses one, to leave the others free.
	questionCores, backlogCores = 4, 1

	shortlistLength = 64
	wordCacheSize   = 10_000
	maxWordBytes    = 64
)

// Index is one replica's embedding model and vector index. It embeds no questions until Run has loaded both.
type Index struct {
	telemetry.Telemetry
	pool   *pgxpool.Pool
	config embedding.Config

	loaded atomic.Pointer[loaded]
	// failedAt is when the model last failed, in Unix nanoseconds.
	failedAt atomic.Int64
	// questionsInFlight counts the questions that are being embedded or are waiting for a slot.
	questionsInFlight atomic.Int32
	slots             *semaphore.Weighted
	words             *lru.Cache[string, Vector]
}

type loaded struct {
	model    embedding.Model
	sketches *sketches
	baseline float64
}

// New returns an index for the configured model. If config names no model, the index never finds anything.
func New(t telemetry.Telemetry, pool *pgxpool.Pool, config embedding.Config) *Index {
	words, _ := lru.New[string, Vector](wordCacheSize) // Only a size below 1 is refused.
	ix := &Index{Telemetry: t, pool: pool, config: config, slots: semaphore.NewWeighted(maxConcurrentQuestions), words: words}
	if config.Model != "" {
		t.BoolGauge("hamlet_embedding_model_up",
			"Whether the embedding model is loaded and answering. While it is not, questions are answered lexically.",
			func(context.Context) bool { return ix.usable() != nil })
	}
	return ix
}

// Status names the model if it is answering, and counts an index's documents that it has yet to embed.
func (ix *Index) Status(ctx context.Context, indexID int32) (model string, pending int64, err error) {
	if ix.config.Model == "" {
		return "", 0, nil
	}
	if ix.usable() != nil {
		model = ix.config.Model
	}
	pending, err = db.New(ix.pool).CountPendingEmbeddings(ctx, indexID, ix.ModelID())
	return model, pending, err
}

// ModelID is what the model's vectors are stored under, or "" if no model is loaded.
func (ix *Index) ModelID() string {
	if l := ix.loaded.Load(); l != nil {
		return l.sketches.model
	}
	return ""
}

// Baseline is the model's cosine for unrelated texts, which is about 0 for the default model and up to 0.8 for some.
func (ix *Index) Baseline() float64 {
	if l := ix.loaded.Load(); l != nil {
		return l.baseline
	}
	return 0
}

func (ix *Index) usable() *loaded {
	if time.Since(time.Unix(0, ix.failedAt.Load())) < failureCooldown {
		return nil
	}
	return ix.loaded.Load()
}

// Embed returns nil if the model is missing, slow or failing.
func (ix *Index) Embed(ctx context.Context, texts ...string) []Vector {
	l := ix.usable()
	if l == nil {
		return nil
	}
	ix.questionsInFlight.Add(1)
	defer ix.questionsInFlight.Add(-1)
	limited, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	if ix.slots.Acquire(limited, 1) != nil {
		return nil
	}
	defer ix.slots.Release(1)
	embedded, err := l.embed(limited, texts, min(questionCores, runtime.GOMAXPROCS(0)))
	if err != nil && ctx.Err() == nil {
		ix.failedAt.Store(time.Now().UnixNano())
		ix.Log.WarnContext(ctx, "the embedding model failed, so questions are answered lexically for a while", "error", err)
	}
	return embedded
}

// EmbedOne is [Index.Embed] for one text.
func (ix *Index) EmbedOne(ctx context.Context, text string) Vector {
	if embedded := ix.Embed(ctx, text); embedded != nil {
		return embedded[0]
	}
	return nil
}

func (l *loaded) embed(ctx context.Context, texts []string, cores int) ([]Vector, error) {
	raw, err := l.model.Embed(ctx, texts, cores)
	if err != nil {
		return nil, err
	}
	embedded := make([]Vector, len(raw))
	for i, vector := range raw {
		embedded[i] = vector
		if len(vector) != l.sketches.dimensions {
			return nil, errors.New("the model's vectors have changed in length")
		}
	}
	return embedded, nil
}

// EmbedWords returns the vectors of single words, through a cache. It omits the words that it could not embed.
func (ix *Index) EmbedWords(ctx context.Context, words []string) map[string]Vector {
	known := map[string]Vector{}
	var unknown []string
	for _, word := range words {
		if vector, ok := ix.words.Get(word); ok {
			known[word] = vector
		} else if len(word) <= maxWordBytes {
			unknown = append(unknown, strings.Clone(word)) // The cache must not keep the whole question.
		}
	}
	if len(unknown) > 0 {
		for i, vector := range ix.Embed(ctx, unknown...) {
			known[unknown[i]] = vector
			ix.words.Add(unknown[i], vector)
		}
	}
	return known
}

// Similarity has the cosines of a question with a passage's title, and with its title and text.
type Similarity struct{ Title, Text float64 }

// Neighbour is an opening post or an article.
type Neighbour struct {
	Number   int64
	IndexID  int32
	ThreadID string
	// Passages is in the order of [passage.Of].
	Passages []Similarity
}

// Neighbours returns the documents in these sections that are nearest to a question, and those of these threads that are embedded.
func (ix *Index) Neighbours(
	ctx context.Context, queries *db.Queries, question Vector, sections section.Set, threadIDs []string,
) ([]Neighbour, error) {
	sketches := ix.loaded.Load().sketches
	if _, err := sketches.catchUp(ctx, queries); err != nil {
		return nil, err
	}
	rows, err := queries.GetEmbeddings(ctx, db.GetEmbeddingsParams{
		Numbers:   sketches.shortlist(question, sections, shortlistLength),
		ThreadIDs: threadIDs,
		Model:     sketches.model,
	})
	if err != nil {
		return nil, err
	}
	var neighbours []Neighbour
	for _, row := range rows {
		if !sections.Has(row.SectionID) {
			continue
		}
		neighbour := Neighbour{Number: row.Number, IndexID: row.IndexID, ThreadID: row.ThreadID}
		for pair := range slices.Chunk(row.Vectors, 2*len(question)) {
			neighbour.Passages = append(neighbour.Passages, Similarity{
				Title: question.cosineWithPacked(pair),
				Text:  question.cosineWithPacked(pair[len(question):]),
			})
		}
		neighbours = append(neighbours, neighbour)
	}
	return neighbours, nil
}
