package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

const (
	// A query of this many words is prose or a pasted line.
	proseWords = 6
	// These bound the searches that a hint makes, and its length.
	maxKeywordsTried = 12
	maxKeywordsNamed = 3
)

// emptySearch is a search that matched nothing. Its hint comes from wider searches of the same view, so it leaks no hidden posts.
type emptySearch struct {
	view   *retrieval.View
	text   string
	query  websearch.Query
	filter retrieval.Filter
}

// hint names the likely causes, and what to try instead.
func (e emptySearch) hint(ctx context.Context) (string, error) {
	if len(e.query) == 0 {
		return e.nothingToFind(), nil
	}
	for _, cause := range []func(context.Context) (string, error){e.filters, e.exclusions} {
		if hint, err := cause(ctx); hint != "" || err != nil {
			return hint, err
		}
	}
	missing, err := e.missingKeywords(ctx)
	if err != nil {
		return "", err
	}
	hints := slices.DeleteFunc([]string{e.negativeNumber(), missing, e.prose(ctx)}, func(hint string) bool { return hint == "" })
	if len(hints) == 0 {
		return "No post has all of those words. Use fewer, or put “or” between them.", nil
	}
	return strings.Join(hints, " "), nil
}

// matches treats a query that is too costly as no match, so that a hint never fails the search.
func (e emptySearch) matches(ctx context.Context, query websearch.Query, filter retrieval.Filter) (bool, error) {
	found, err := e.view.HasMatch(ctx, query, filter)
	if errors.Is(err, retrieval.ErrTooManyPhrases) {
		return false, nil
	}
	return found, err
}

func (e emptySearch) nothingToFind() string {
	if websearch.Excludes(e.text) {
		return "A leading dash excludes a word, and exclusions alone find nothing. Remove the dash, or add a word to find."
	}
	return "The query has no letters or digits, and punctuation is not searched."
}

func (e emptySearch) filters(ctx context.Context) (string, error) {
	if e.filter.IsZero() {
		return "", nil
	}
	if found, err := e.matches(ctx, e.query, retrieval.Filter{}); !found {
		return "", err
	}
	if origin.From(ctx).Transport == origin.Web {
		return "There are matches, but the filters leave them all out.", nil
	}
	var used, culprits []string
	for _, single := range []struct {
		name   string
		filter retrieval.Filter
	}{
		{"filters.source_types", retrieval.Filter{AnyOf: e.filter.AnyOf}},
		{"filters.category", retrieval.Filter{Section: e.filter.Section}},
		{"filters.solved_only", retrieval.Filter{AllOf: e.filter.AllOf}},
		{"filters.tags", retrieval.Filter{Tags: e.filter.Tags}},
		{"filters.since", retrieval.Filter{Since: e.filter.Since}},
	} {
		if single.filter.IsZero() {
			continue
		}
		found, err := e.matches(ctx, e.query, single.filter)
		if err != nil {
			return "", err
		}
		used = append(used, single.name)
		if !found {
			culprits = append(culprits, single.name)
		}
	}
	if len(culprits) == 0 {
		culprits = used
	}
	return fmt.Sprintf("There are matches, but the filters leave them all out. Search without %s.", strings.Join(culprits, " and ")), nil
}

func (e emptySearch) exclusions(ctx context.Context) (string, error) {
	excluded := e.query.Excluded()
	if len(excluded) == 0 {
		return "", nil
	}
	var wider websearch.Query
	for _, alternative := range e.query {
		wider = append(wider, websearch.Alternative{Required: alternative.Required})
	}
	if found, err := e.matches(ctx, wider, retrieval.Filter{}); !found {
		return "", err
	}
	return strings.TrimSpace(dashHint(excluded) + " " + e.prose(ctx)), nil
}

// negativeNumber points out an exclusion such as -1, which was probably meant as a number, even if it is not the cause.
func (e emptySearch) negativeNumber() string {
	numbers := slices.DeleteFunc(e.query.Excluded(), func(k websearch.Keyword) bool {
		return strings.IndexFunc(k.Text, unicode.IsDigit) != 0
	})
	if len(numbers) == 0 {
		return ""
	}
	return dashHint(numbers)
}

func dashHint(excluded []websearch.Keyword) string {
	return fmt.Sprintf("A leading dash excludes posts that have %s. To find those, remove the dash.", quoteKeywords(excluded))
}

func (e emptySearch) missingKeywords(ctx context.Context) (string, error) {
	required := e.query.Required()
	var missing []websearch.Keyword
	for _, keyword := range required[:min(len(required), maxKeywordsTried)] {
		found, err := e.view.HasMatch(ctx, websearch.Query{{Required: []websearch.Keyword{keyword}}}, retrieval.Filter{})
		if errors.Is(err, retrieval.ErrTooManyPhrases) {
			break
		}
		if err != nil {
			return "", err
		}
		if !found {
			missing = append(missing, keyword)
		}
	}
	if len(missing) == 0 {
		return "", nil
	}
	return fmt.Sprintf("No post that you can see has %s. Check the spelling, or try other words.", quoteKeywords(missing)), nil
}

func (e emptySearch) prose(ctx context.Context) string {
	words := len(strings.Fields(e.text))
	for _, keyword := range e.query.Required() {
		words += len(keyword.Spellings[0]) / proseWords * proseWords // a path, or a sentence in a script without spaces
	}
	words -= len(e.query) - 1 // each `or`
	if words/len(e.query) < proseWords && !strings.ContainsAny(e.text, "?？؟") {
		return ""
	}
	const cause = "This looks like a whole question or a pasted line, and here every word must match. "
	if origin.From(ctx).Transport == origin.Web {
		return cause + "Keep only the few words that matter most."
	}
	return cause + "Send it to suggest_answer instead."
}

func quoteKeywords(keywords []websearch.Keyword) string {
	var names []string
	for _, keyword := range keywords {
		if name := fmt.Sprintf("“%.60s”", keyword.Text); len(names) < maxKeywordsNamed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}
