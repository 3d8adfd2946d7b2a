package vectors

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/embedding"
	"github.com/hamlet/hamlet/services/search/internal/passage"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
)

const (
	loadInterval  = 30 * time.Second
	embedInterval = 500 * time.Millisecond
	batchSize     = 8
	batchTimeout  = 5 * time.Minute
	// probe is a text that any model accepts.
	probe          = "How long is a vector?"
	unrelatedProbe = "Who waters the office plants in winter?"
	// embeddedBytes is how much of a passage is embedded. Its start says what it is about, and the cost grows with the length.
	embeddedBytes = 800
)

// Run loads the model and embeds what is pending, until ctx ends. Whatever fails is tried again.
func (ix *Index) Run(ctx context.Context) {
	if ix.config.Model == "" {
		return
	}
	var running sync.WaitGroup
	running.Go(func() {
		periodic.Job(ix.Telemetry, "loading the embedding model and its vectors", loadInterval, ix.load)(ctx)
	})
	running.Go(func() { periodic.Job(ix.Telemetry, "embedding", embedInterval, ix.embedPending)(ctx) })
	running.Wait()
}

// load opens the model once. It reloads the sketches if they are stale, or if the server now runs another model.
func (ix *Index) load(ctx context.Context) (err error) {
	queries := db.New(ix.pool)
	current := ix.loaded.Load()
	var model embedding.Model
	if current != nil {
		model = current.model
	} else if model, err = embedding.Open(ctx, ix.Log, ix.config); err != nil {
		return err
	}
	probed, err := model.Embed(ctx, []string{probe}, backlogCores)
	if err != nil {
		return err
	}
	id, err := ix.identify(ctx, probed[0])
	if err != nil {
		return err
	}
	if current != nil && current.sketches.model == id {
		if stale, err := current.sketches.stale(ctx, queries); !stale {
			return err
		}
	}
	fresh := &loaded{model: model, sketches: newSketches(id, len(probed[0]))}
	unrelated, err := fresh.embed(ctx, []string{unrelatedProbe}, backlogCores)
	if err != nil {
		return err
	}
	fresh.baseline = min(max(unrelated[0].Cosine(probed[0]), 0), 0.8)
	for found := true; found; {
		if found, err = fresh.sketches.catchUp(ctx, queries); err != nil {
			return err
		}
	}
	ix.loaded.Store(fresh)
	return nil
}

func (ix *Index) embedPending(ctx context.Context) error {
	queries := db.New(ix.pool)
	for l := ix.usable(); l != nil; l = ix.usable() {
		if _, err := l.sketches.catchUp(ctx, queries); err != nil {
			return err
		}
		documents, err := queries.ClaimPendingEmbeddings(ctx, batchSize)
		if err != nil {
			return err
		}
		if len(documents) > 0 {
			if err := ix.embedBatch(ctx, l, documents); err != nil {
				return err
			}
		} else if discarded, err := queries.DiscardOtherEmbeddings(ctx, l.sketches.model); discarded == 0 {
			return err
		}
	}
	return nil
}

func (ix *Index) embedBatch(ctx context.Context, l *loaded, documents []db.Document) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	batch := db.SaveEmbeddingsParams{Model: l.sketches.model}
	for _, document := range documents {
		packed, err := ix.embedDocument(ctx, l, document)
		if err != nil {
			if _, err := l.embed(ctx, []string{probe}, backlogCores); err != nil {
				ix.failedAt.Store(time.Now().UnixNano())
				return err
			}
			ix.Log.WarnContext(ctx, "the model refused a document, which will be tried again", "document_id", document.ID, "error", err)
			continue
		}
		batch.Numbers = append(batch.Numbers, document.Number)
		batch.Vectors = append(batch.Vectors, packed)
	}
	return pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) error {
		if err := db.New(tx).LockEmbeddings(ctx); err != nil {
			return err
		}
		return db.New(tx).SaveEmbeddings(ctx, batch)
	})
}

func (ix *Index) embedDocument(ctx context.Context, l *loaded, document db.Document) (packed []byte, err error) {
	for _, p := range passage.Of(document) {
		ix.yieldToQuestions()
		text := plaintext.Of(p.Text)
		text = strings.ToValidUTF8(text[:min(len(text), embeddedBytes)], "")
		pair, err := l.embed(ctx, []string{p.Title, p.Title + "\n" + text}, backlogCores)
		if err != nil {
			return nil, err
		}
		packed = pair[1].appendPacked(pair[0].appendPacked(packed))
	}
	return packed, nil
}

// yieldToQuestions gives questions priority for the model. The wait is bounded, so steady traffic cannot starve the backlog.
func (ix *Index) yieldToQuestions() {
	const step, maxWait = 5 * time.Millisecond, 100 * time.Millisecond
	for waited := time.Duration(0); ix.questionsInFlight.Load() > 0 && waited < maxWait; waited += step {
		time.Sleep(step)
	}
}
