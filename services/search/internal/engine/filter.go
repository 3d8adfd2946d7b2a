package engine

import (
	"fmt"
	"strconv"

	"github.com/hamlet/hamlet/internal/input"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// filter is a WHERE clause over documents. Every value in it is a parameter.
type filter struct {
	conditions []string
	args       []any
}

// visibleIn admits all that the caller may see.
func visibleIn(s scope) filter {
	var f filter
	f.require("index_id = %s", s.indexID)
	f.require("(category_id IS NULL OR category_id = ANY(%s))", s.caller.CategoryIDs())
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
func narrowedBy(s scope, filters *searchv1.SearchFilters) (filter, error) {
	f := visibleIn(s)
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
		id, err := s.caller.CategoryID(slug)
		if err != nil {
			return f, err
		}
		f.require("category_id = %s", id)
	}
	return f, nil
}
