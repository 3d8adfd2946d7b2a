// Fitverdict fits the verdict's weights to labelled questions, and prints cross-validated results for each set.
//
// A set is a folder with a Stack Exchange Posts.xml and a queries.jsonl. Each line of that has a "question", the titles
// of its "relevant" threads, and perhaps a "kind" of "near-miss" or "absent". With `hamlet dev` running, import each set
// into a community that has its folder's name, and then fit:
//
//	hamlet import stackexchange sets/platform --community platform
//	go run ./services/search/fitverdict -database "$(jq -r .database_url .hamlet/dev.json)" sets/*
//
// It writes weights.json, which the next build embeds. The threshold for "high" is the lowest that keeps a precision of
// 0.975 over all the sets, and that for "medium" leaves 6% of right answers "low". The flag -model names another model,
// which `hamlet dev` must be running too.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/embedding"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

func main() {
	database := flag.String("database", "", "the search service's database `URL`")
	output := flag.String("output", "services/search/internal/verdict/weights.json", "the `file` to write")
	model := flag.String("model", embedding.DefaultModel, "the embedding model's `name` or folder")
	flag.Parse()
	if err := run(context.Background(), *database, *model, *output, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, database, model, output string, dirs []string) error {
	if len(dirs) < 2 {
		return errors.New("name at least two sets, so that each can be left out")
	}
	var classifiers verdict.Classifiers
	for _, mode := range []struct {
		name, model string
		classifier  *verdict.Classifier
	}{{"lexical", "", &classifiers.Lexical}, {"hybrid", model, &classifiers.Hybrid}} {
		sets, err := examineAll(ctx, database, mode.model, dirs)
		if err != nil {
			return err
		}
		byFold := classifiersByFold(slices.Concat(sets...))
		for i, set := range sets {
			classifier := fitClassifier(slices.Concat(slices.Delete(slices.Clone(sets), i, i+1)...))
			fmt.Printf("%s, %s\n", filepath.Base(dirs[i]), mode.name)
			fmt.Println("  the set left out:    ", report(set, func(example) verdict.Classifier { return classifier }))
			fmt.Println("  its threads left out:", report(set, func(x example) verdict.Classifier { return byFold[x.fold()] }))
		}
		*mode.classifier = fitClassifier(slices.Concat(sets...))
	}
	encoded, err := json.MarshalIndent(classifiers, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(output, append(encoded, '\n'), 0o600)
}
