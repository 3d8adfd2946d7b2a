// Package insights records the questions that a community is asked, and implements InsightService.
package insights

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/text/secrets"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/grouping"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

const (
	// maxWaitingBytes bounds what waits to be stored. Past it, as when Postgres is down, questions go unrecorded.
	maxWaitingBytes = 8 << 20
	questionBytes   = 2 << 10 // A vector and the rest, without the text.
	// maxRecordedPerDay keeps a flood from filling the database. Further questions are only counted.
	maxRecordedPerDay = 10_000
	maxKeptChars      = 500
	embeddingTime     = 300 * time.Millisecond
	flushTimeout      = 10 * time.Second
)

// Question is one that was asked. It does not say by whom.
type Question struct {
	// Community is as the asker saw it.
	Community *accessv1.Community
	Text      string
	// Vector is the text's, if it was embedded.
	Vector vectors.Vector
	// Searched is set if it is the query of a keyword search.
	Searched bool
	// SettledBy is the id of the answer that deflected it, if one did.
	SettledBy string

	askedAt time.Time
}

// Recorder stores questions in batches, away from the calls that brought them.
type Recorder struct {
	telemetry.Telemetry
	Pool    *pgxpool.Pool
	Vectors *vectors.Index
	Feed    communityv1.FeedServiceClient
	// Enqueue has the indexer look at a community. It deletes the questions of one that has been deleted.
	Enqueue func(communityID string)

	flushing sync.Mutex

	mutex        sync.Mutex
	waiting      map[string][]Question // by community id
	waitingBytes int
}

// Record never waits, and never fails.
func (r *Recorder) Record(q Question) {
	q.askedAt = time.Now()
	if q.SettledBy != "" || !q.Community.GetRecordQuestions() {
		q.Text, q.Vector = "", nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.waitingBytes += questionBytes + len(q.Text); r.waitingBytes > maxWaitingBytes {
		return
	}
	if r.waiting == nil {
		r.waiting = map[string][]Question{}
	}
	r.waiting[q.Community.GetId()] = append(r.waiting[q.Community.GetId()], q)
}

// Run stores what is recorded until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	periodic.Job(r.Telemetry, "recording questions", 2*time.Second, r.flush)(ctx)
	if err := r.flush(ctx); err != nil {
		r.Log.WarnContext(ctx, "recording the last questions failed", "error", err)
	}
}

// flush finishes even if ctx ends, since it has taken the questions by then.
func (r *Recorder) flush(ctx context.Context) error {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mutex.Lock()
	waiting := r.waiting
	r.waiting, r.waitingBytes = nil, 0
	r.mutex.Unlock()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	var failures []error
	for communityID, questions := range waiting {
		failures = append(failures, r.store(ctx, communityID, questions))
	}
	return errors.Join(failures...)
}

func (r *Recorder) store(ctx context.Context, communityID string, questions []Question) error {
	language, isIndexed, err := languageOf(ctx, db.New(r.Pool), communityID)
	if err != nil {
		return err
	}
	if !isIndexed {
		defer r.Enqueue(communityID)
	}
	var answerIDs []string
	for _, q := range questions {
		if q.SettledBy != "" {
			answerIDs = append(answerIDs, q.SettledBy)
		}
	}
	unanswered := r.prepare(ctx, language, questions)
	err = pgx.BeginFunc(ctx, r.Pool, func(tx pgx.Tx) error {
		queries := db.New(tx)
		today, err := queries.CountQuestions(ctx, db.CountQuestionsParams{
			CommunityID: communityID, Questions: int32(len(questions)), Deflected: int32(len(answerIDs)),
		})
		if err != nil || today > maxRecordedPerDay || len(unanswered) == 0 {
			return err
		}
		return r.addToGaps(ctx, queries, communityID, unanswered)
	})
	if err == nil && len(answerIDs) > 0 {
		_, err = r.Feed.CountDeflections(ctx, &communityv1.CountDeflectionsRequest{CommunityId: communityID, DocumentIds: answerIDs})
	}
	return err
}

// prepare masks, shortens and analyses the questions that are to be kept.
func (r *Recorder) prepare(ctx context.Context, language analysis.Language, questions []Question) (kept []unanswered) {
	// Searches and long questions are embedded here, for only so long that a flood of them cannot delay the batch.
	embedUntil := time.Now().Add(embeddingTime)
	for _, q := range questions {
		text := strings.TrimSpace(fmt.Sprintf("%.*s", maxKeptChars, framing.AskFirst(secrets.Mask(q.Text), maxKeptChars)))
		analysed := grouping.NewQuestion(language, text, nil)
		if len(analysed.Terms) == 0 {
			continue
		}
		if text == strings.TrimSpace(q.Text) {
			analysed.Vector = q.Vector
		}
		if analysed.Vector == nil && time.Now().Before(embedUntil) {
			analysed.Vector = r.Vectors.EmbedOne(ctx, text)
		}
		kept = append(kept, unanswered{analysed, q.askedAt, q.Searched, restrictedSections(q.Community)})
	}
	return kept
}

// languageOf is English for a community that has no index.
func languageOf(ctx context.Context, queries *db.Queries, communityID string) (_ analysis.Language, isIndexed bool, _ error) {
	index, err := queries.GetLiveIndex(ctx, communityID)
	if errors.Is(err, pgx.ErrNoRows) {
		return analysis.English, false, nil
	}
	return analysis.Language(index.Language), true, err
}
