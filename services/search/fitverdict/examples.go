package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/embedding"
	"github.com/hamlet/hamlet/services/search/internal/engine"
	"github.com/hamlet/hamlet/services/search/internal/section"
	"github.com/hamlet/hamlet/services/search/internal/store"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

// The kinds of question that the fit treats specially. Other kinds are judged only by their relevant threads.
const (
	nearMiss = "near-miss"
	// absent is about something that the community has nothing on.
	absent = "absent"
	// repeated is a thread's own title. These need no labelling, so readSet generates them.
	repeated = "repeated"
)

// example is a line of queries.jsonl, with the engine's results for it.
type example struct {
	Kind     string `json:"kind"`
	Question string `json:"question"`
	// Relevant has the titles of the threads that answer the question.
	Relevant []string `json:"relevant"`

	titles   []string
	evidence verdict.Evidence
}

func (e example) answerable() bool { return len(e.Relevant) > 0 }

func (e example) relevant(title string) bool {
	return slices.Contains(e.Relevant, strings.Join(strings.Fields(title), " "))
}

func (e example) right() bool { return len(e.titles) > 0 && e.relevant(e.titles[0]) }

func examineAll(ctx context.Context, database, model string, dirs []string) (sets [][]example, err error) {
	pool, err := db.Schema.Open(ctx, slog.Default(), database)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	index := vectors.New(telemetry.LogOnly(slog.Default()), pool, embedding.Config{Model: model})
	go index.Run(ctx)
	e := &engine.Engine{Pool: pool, Store: store.New(1 << 28), Vectors: index}
	for _, dir := range dirs {
		set, err := examine(ctx, e, model, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func readSet(dir string) (set []example, err error) {
	file, err := os.Open(filepath.Join(dir, "queries.jsonl"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var titles []string
	for lines := json.NewDecoder(file); lines.More(); {
		var x example
		if err := lines.Decode(&x); err != nil {
			return nil, err
		}
		set = append(set, x)
		titles = append(titles, x.Relevant...)
	}
	for _, title := range slices.Compact(slices.Sorted(slices.Values(titles))) {
		set = append(set, example{Kind: repeated, Question: title, Relevant: []string{title}})
	}
	return set, nil
}

func examine(ctx context.Context, e *engine.Engine, model, dir string) (set []example, err error) {
	imported, err := db.New(e.Pool).GetImportedSet(ctx, filepath.Base(dir))
	if err != nil {
		return nil, fmt.Errorf("no community has the set's name: %w", err)
	}
	sections := section.Set{}
	for _, id := range imported.Sections {
		sections[id] = section.Name{}
	}
	for ; ; time.Sleep(time.Second) {
		answering, pending, err := e.Vectors.Status(ctx, imported.ID)
		if err != nil {
			return nil, err
		}
		if answering == model && pending == 0 {
			break
		}
	}
	if set, err = readSet(dir); err != nil {
		return nil, err
	}
	for i := range set {
		x := &set[i]
		if x.titles, x.evidence, err = e.Examine(ctx, imported.ID, sections, x.Question); err != nil {
			return nil, err
		}
	}
	return set, nil
}
