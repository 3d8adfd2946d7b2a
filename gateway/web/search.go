package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const (
	entriesPerPage = 20
	// With fewer entries than this, the page also treats the query as a question and suggests answers.
	fewEntries = 3

	searchTimeout = 8 * time.Second

	// These are the search service's limits.
	resultsPerCall = 50
	maxResults     = 1000
)

// searchResults is the result of a keyword search, grouped by thread.
type searchResults struct {
	*searchv1.SearchResponse
	// Entries has the best result of each thread or article.
	Entries []*searchv1.Result
	// Grouped is set if any thread had more than one result.
	Grouped bool
}

func (s *site) searchPage(v *visit) error {
	data := struct {
		Categories     []*communityv1.Category
		Found          *searchResults
		Answers        []*searchv1.Result
		Earlier, Later string // offsets
	}{}
	var err error
	data.Categories, err = v.categories()
	if err != nil || strings.TrimSpace(v.Query("query")) == "" {
		return render(v, "search", "Search", data, err)
	}
	parsed, _ := strconv.ParseUint(v.Query("offset"), 10, 16)
	start := int(parsed)
	end := start + entriesPerPage
	data.Found, err = s.findEntries(v, end+1)
	if err != nil {
		v.refuse(err)
		return render(v, "search", "Search", data)
	}
	entries := data.Found.Entries
	if start > 0 {
		data.Earlier = strconv.Itoa(max(0, start-entriesPerPage))
	}
	if len(entries) > end {
		data.Later = strconv.Itoa(end)
	}
	if len(entries) < fewEntries {
		data.Answers = s.otherAnswers(v, entries)
	}
	data.Found.Entries = entries[min(start, len(entries)):min(end, len(entries))]
	return render(v, "search", "Search", data)
}

// findEntries reads results until it has enough threads. It always starts at offset 0, so that no thread appears on two pages.
func (s *site) findEntries(v *visit, enough int) (*searchResults, error) {
	request := &searchv1.SearchRequest{Community: v.slug(), Query: v.Query("query"), Filters: searchFilters(v)}
	request.Filters.Limit = new(int32(resultsPerCall))
	ctx, cancel := context.WithTimeout(v.ctx, searchTimeout)
	defer cancel()
	f := &searchResults{}
	seen := map[string]bool{}
	for {
		response, err := s.search.Search(ctx, request)
		if err != nil {
			return nil, err
		}
		f.SearchResponse = response
		for _, result := range response.GetResults() {
			if seen[threadOf(result)] {
				f.Grouped = true
				continue
			}
			seen[threadOf(result)] = true
			f.Entries = append(f.Entries, result)
		}
		request.Filters.Offset += resultsPerCall
		if len(f.Entries) >= enough || request.GetFilters().GetOffset() >= min(response.GetTotal(), maxResults) {
			return f, nil
		}
	}
}

func searchFilters(v *visit) *searchv1.SearchFilters {
	return &searchv1.SearchFilters{
		SourceTypes: strings.Fields(v.Query("type")),
		Category:    v.Query("category"),
		SolvedOnly:  v.Query("solved") == "true",
		Since:       v.Query("since"),
		Tags:        input.SplitTags(v.Query("tags")),
	}
}

// otherAnswers returns suggested answers that are not among the entries. They are optional, so errors are ignored.
func (s *site) otherAnswers(v *visit, entries []*searchv1.Result) []*searchv1.Result {
	suggested, err := s.likelyAnswers(v, v.Query("query"))
	if err != nil || suggested.GetConfidence() == "low" {
		return nil
	}
	return slices.DeleteFunc(suggested.GetAnswers(), func(answer *searchv1.Result) bool {
		return slices.ContainsFunc(entries, func(entry *searchv1.Result) bool { return threadOf(entry) == threadOf(answer) })
	})
}

// threadOf returns the id to group a result by: its topic's, or an article's own.
func threadOf(result *searchv1.Result) string {
	return cmp.Or(result.GetTopicId().GetValue(), result.GetSourceId())
}

// Languages lists the values that the setting `language` accepts.
func (*visit) Languages() []string {
	field := (&communityv1.UpdateCommunityRequest{}).ProtoReflect().Descriptor().Fields().ByName("language")
	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	return rules.GetString().GetIn()
}
