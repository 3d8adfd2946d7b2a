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

// checkCategories lets an endpoint keep a deleted category, because an empty filter would match every open category.
func checkCategories(caller authz.Caller, slugs, current []string) ([]string, error) {
	for i, slug := range slugs {
		if _, err := caller.CategoryID(slug); err != nil && !slices.Contains(current, slug) {
			return nil, apierr.Invalid(fmt.Sprintf("categories[%d]", i), "must be the slug of one of this community's categories")
		}
	}
	return distinct(slugs), nil
}

// distinct sorts and deduplicates. It never returns nil, which would be stored as null.
func distinct(words []string) []string {
	return append([]string{}, slices.Compact(slices.Sorted(slices.Values(words)))...)
}
