package engine

import (
	"fmt"
	"strconv"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/input"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// filter is a WHERE clause over documents or their copies. Every value in it is a parameter.
type filter struct {
	table      string
	conditions []string
	args       []any
}

// visibleIn admits all that the caller may see of a community.
func visibleIn(indexID int32, community *accessv1.Community) filter {
	var categoryIDs []string
	for _, category := range community.GetCategories() {
		categoryIDs = append(categoryIDs, category.GetId())
	}
	f := filter{table: "documents"}
	f.require("index_id = %s", indexID)
	f.require("(category_id IS NULL OR category_id = ANY(%s))", categoryIDs)
	return f
}

func (f *filter) require(condition string, value any) {
	f.conditions = append(f.conditions, fmt.Sprintf(condition, f.bind(value)))
}

func (f *filter) bind(value any) (placeholder string) {
	f.args = append(f.args, value)
	return "$" + strconv.Itoa(len(f.args))
}

// narrowedBy admits what the caller may see and asked for.
func narrowedBy(s scope, caller authz.Caller, filters *searchv1.SearchFilters) (filter, error) {
	f := s.visible
	if types := filters.GetSourceTypes(); len(types) > 0 {
		f.require("source_type = ANY(%s)", types)
	}
	if filters.GetSolvedOnly() {
		f.require("solved = %s", true)
	}
	since, err := input.OptionalTime("filters.since", filters.GetSince())
	if err != nil {
		return f, err
	}
	if since != nil {
		f.require("created_at >= %s", since)
	}
	if slug := filters.GetCategory(); slug != "" {
		id, err := caller.CategoryID(slug)
		if err != nil {
			return f, err
		}
		f.require("category_id = %s", id)
	}
	return f, nil
}
