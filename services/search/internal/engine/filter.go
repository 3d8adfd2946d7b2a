package engine

import (
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

func readFilters(caller authz.Caller, filters *searchv1.SearchFilters) (f retrieval.Filter, err error) {
	for _, sourceType := range filters.GetSourceTypes() {
		f.AnyOf |= segment.KindOf(sourceType)
	}
	f.Tags = filters.GetTags()
	if filters.GetSolvedOnly() {
		f.AllOf = segment.InSolvedThread
	}
	if f.Since, err = input.OptionalTime("filters.since", filters.GetSince()); err != nil {
		return f, err
	}
	if slug := filters.GetCategory(); slug != "" {
		f.Section, err = caller.CategoryID(slug)
	}
	return f, err
}
