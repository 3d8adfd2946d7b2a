package vectors

import (
	"context"
	"errors"
	"log/slog"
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
	"github.com/hamlet/hamlet/services/search/internal/section"
)

const (
	// patience is how long a question waits for the model.
	patience = time.Second
	// rest is how long questions then go without it, so that they do not all wait.
	rest = 5 * time.Second

	// mostAtOnce bounds the memory of a model in this process, which takes 4 MiB for each long text.
	mostAtOnce = 16

	// A question is spread over several cores, since someone waits for it. The backlog leaves the others free.
	questionCores, backlogCores = 4, 1

	shortlistLength = 64
	rememberedWords = 10_000
	longestWord     = 64
)

// Model turns texts into vectors of unit length.
type Model interface {
	Embed(ctx context.Context, texts []string, cores int) ([][]float32, error)
}

// Index is one replica's way to a model and its vectors. Until it has run and loaded both, it embeds no questions.
type Index struct {
	log  *slog.Logger
	pool *pgxpool.Pool
	name string
	open func(context.Context) (Model, error)

	loaded atomic.Pointer[loaded]
	// failedAt is when the model last failed, in Unix nanoseconds.
	failedAt atomic.Int64
	// questions counts those that are with the model.
	questions atomic.Int32
	turns     *semaphore.Weighted
	words     *lru.Cache[string, Vector]
}

type loaded struct {
	model    Model
	sketches *sketches
}

// New returns an index for the model of this name. Without a name it has none, and never finds anything.
func New(t telemetry.Telemetry, pool *pgxpool.Pool, name string, open func(context.Context) (Model, error)) *Index {
	words, _ := lru.New[string, Vector](rememberedWords) // Only a size below 1 is refused.
	ix := &Index{log: t.Log, pool: pool, name: name, open: open, turns: semaphore.NewWeighted(mostAtOnce), words: words}
	if name != "" {
		t.Flag("hamlet_embedding_model_up", "Whether the embedding model is loaded and answering. While it is not, questions are answered lexically.",
			func(context.Context) bool { return ix.usable() != nil })
	}
	return ix
}

// Status names the model if it is answering, and counts an index's documents that it has yet to embed.
func (ix *Index) Status(ctx context.Context, indexID int32) (model string, pending int64, err error) {
	if ix.name == "" {
		return "", 0, nil
	}
	if ix.usable() != nil {
		model = ix.name
	}
	var stored string
	if l := ix.loaded.Load(); l != nil {
		stored = l.sketches.model
	}
	pending, err = db.New(ix.pool).CountPendingEmbeddings(ctx, indexID, stored)
	return model, pending, err
}

func (ix *Index) usable() *loaded {
	if time.Since(time.Unix(0, ix.failedAt.Load())) < rest {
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
	ix.questions.Add(1)
	defer ix.questions.Add(-1)
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if ix.turns.Acquire(limited, 1) != nil {
		return nil
	}
	defer ix.turns.Release(1)
	embedded, err := l.embed(limited, texts, min(questionCores, runtime.GOMAXPROCS(0)))
	if err != nil && ctx.Err() == nil {
		ix.failedAt.Store(time.Now().UnixNano())
		ix.log.WarnContext(ctx, "the embedding model failed, so questions are answered lexically for a while", "error", err)
	}
	return embedded
}

func (l *loaded) embed(ctx context.Context, texts []string, cores int) ([]Vector, error) {
	raw, err := l.model.Embed(ctx, texts, cores)
	if err != nil {
		return nil, err
	}
	embedded := make([]Vector, len(raw))
	for i, vector := range raw {
		if embedded[i] = vector; len(vector) != l.sketches.dimensions {
			return nil, errors.New("the model's vectors have changed in length")
		}
	}
	return embedded, nil
}

// EmbedWords leaves out those that the model did not give.
func (ix *Index) EmbedWords(ctx context.Context, words []string) map[string]Vector {
	known := map[string]Vector{}
	var unknown []string
	for _, word := range words {
		if vector, ok := ix.words.Get(word); ok {
			known[word] = vector
		} else if len(word) <= longestWord {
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

// Nearness has the cosines of a question with a passage's title, and with its title and text.
type Nearness struct{ Title, Text float64 }

// Neighbour is an opening post or an article.
type Neighbour struct {
	Number   int64
	IndexID  int32
	ThreadID string
	// Passages is in the order of [passage.Of].
	Passages []Nearness
}

// Neighbours measures the documents of these sections that are nearest to a question, and these threads if they have vectors.
func (ix *Index) Neighbours(ctx context.Context, queries *db.Queries, question Vector, sections section.Set, threadIDs []string) ([]Neighbour, error) {
	sketches := ix.loaded.Load().sketches
	if _, err := sketches.catchUp(ctx, queries); err != nil {
		return nil, err
	}
	rows, err := queries.GetEmbeddings(ctx, db.GetEmbeddingsParams{
		Numbers: sketches.shortlist(question, sections, shortlistLength), ThreadIDs: threadIDs, Model: sketches.model,
	})
	var neighbours []Neighbour
	for _, row := range rows {
		if !sections.Has(row.SectionID) {
			continue
		}
		neighbour := Neighbour{Number: row.Number, IndexID: row.IndexID, ThreadID: row.ThreadID}
		for pair := range slices.Chunk(row.Vectors, 2*len(question)) {
			neighbour.Passages = append(neighbour.Passages, Nearness{question.cosineWithPacked(pair), question.cosineWithPacked(pair[len(question):])})
		}
		neighbours = append(neighbours, neighbour)
	}
	return neighbours, err
}
