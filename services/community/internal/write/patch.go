package write

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/fieldmaskpb"
)

// Set gives a field the value that was sent, if one was and it differs, and notes that in the details.
func Set[T comparable](details Details, name string, field, sent *T) {
	if sent != nil && *sent != *field {
		*field = *sent
		details[name] = fmt.Sprint(*sent)
	}
}

// SetText is [Set] for what people write, of which the details say only that it changed.
func SetText(details Details, name string, field, sent *string) {
	if sent != nil && *sent != *field {
		*field = *sent
		details[name] = "changed"
	}
}

// SetList is [Set] for a set of words, which counts as sent if it has any or the mask names it.
func SetList(details Details, name string, field *[]string, sent []string, mask *fieldmaskpb.FieldMask) {
	if len(sent) == 0 && !slices.Contains(mask.GetPaths(), name) {
		return
	}
	if sent = Distinct(sent); !slices.Equal(sent, *field) {
		*field = sent
		details[name] = strings.Join(sent, ",")
	}
}

// Distinct is a set of words as it is stored: sorted, without repeats, and never nil.
func Distinct(words []string) []string {
	sorted := append([]string{}, words...)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}
