package write

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/fieldmaskpb"
)

// Set updates a field if a different value was sent, and records the new value in the details.
func Set[T comparable](details Details, name string, field, sent *T) {
	if sent != nil && *sent != *field {
		*field = *sent
		details[name] = fmt.Sprint(*sent)
	}
}

// SetText is [Set] for user-written text. The details record only that it changed.
func SetText(details Details, name string, field, sent *string) {
	if sent != nil && *sent != *field {
		*field = *sent
		details[name] = "changed"
	}
}

// SetList is [Set] for a set of strings. An empty set counts as sent only if the mask names it.
func SetList(details Details, name string, field *[]string, sent []string, mask *fieldmaskpb.FieldMask) {
	if len(sent) == 0 && !slices.Contains(mask.GetPaths(), name) {
		return
	}
	sent = Distinct(sent)
	if !slices.Equal(sent, *field) {
		*field = sent
		details[name] = strings.Join(sent, ",")
	}
}

// SetTags is [SetList] for tags, which are user-written text.
func SetTags(details Details, field *[]string, sent []string, mask *fieldmaskpb.FieldMask) {
	SetList(details, "tags", field, sent, mask)
	if _, changed := details["tags"]; changed {
		details["tags"] = "changed"
	}
}

// Distinct returns the strings sorted and without duplicates. The result is never nil.
func Distinct(words []string) []string {
	sorted := append([]string{}, words...)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}
