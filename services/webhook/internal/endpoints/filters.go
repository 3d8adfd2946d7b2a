package endpoints

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/auth/authz"
)

func checkTypes(types []string) ([]string, error) {
	if len(types) == 0 {
		return nil, apierr.Invalid("events", "must name at least one type; to get none, pause the webhook")
	}
	for i, eventType := range types {
		if eventType != "*" && !slices.Contains(eventtype.Public, eventType) {
			return nil, apierr.Invalid(fmt.Sprintf("events[%d]", i), `must be "*" or one of %s`, strings.Join(eventtype.Public, ", "))
		}
	}
	return distinct(types), nil
}

// checkCategories lets an endpoint keep a category that has been deleted, since with none it would get every open one.
func checkCategories(caller authz.Caller, slugs, present []string) ([]string, error) {
	for i, slug := range slugs {
		if _, err := caller.CategoryID(slug); err != nil && !slices.Contains(present, slug) {
			return nil, apierr.Invalid(fmt.Sprintf("categories[%d]", i), "must be the slug of one of this community's categories")
		}
	}
	return distinct(slugs), nil
}

// distinct is never nil, which would be stored as null.
func distinct(words []string) []string {
	return append([]string{}, slices.Compact(slices.Sorted(slices.Values(words)))...)
}
