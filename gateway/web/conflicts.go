package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/api/etag"
)

// change is an edit that someone else made to a field while the form was open.
type change struct {
	present []string
	// Conflicts is set if the visitor changed the field too, to a different value. The field then keeps what they typed.
	Conflicts bool
}

// DigestName is the name of the hidden input that holds the field's Digest.
func (f field) DigestName() string { return f.Name + ".was" }

// isUntouched reports whether a text field was submitted unchanged, apart from the line endings that browsers convert.
func isUntouched(values url.Values, name string) bool {
	return values.Get(field{Name: name}.DigestName()) == field{}.digest(values[name])
}

// merge detects a concurrent change by comparing the stored value with the digest that the form was rendered with. A field that the
// visitor did not edit takes the stored value, so that resubmitting does not undo the other change.
func (f *field) merge(present []string, originalDigest string) {
	f.Digest = f.digest(present)
	typed := f.digest(f.Values)
	if originalDigest == "" || originalDigest == f.Digest {
		return
	}
	f.Change = &change{present: present, Conflicts: typed != originalDigest && typed != f.Digest}
	if !f.Change.Conflicts {
		f.Values = present
	}
}

// WithMerged returns the form with the field's merged value in place of the submitted one.
func (f form) WithMerged(control field) form {
	if f.Sent {
		f.typed = maps.Clone(f.typed)
		f.typed[control.Name] = control.Values
	}
	return f
}

// digest is the same for a stored value and for what a browser sends back of it.
func (f field) digest(values []string) string {
	f.Values = values
	switch f.Kind {
	case "checkbox":
		return etag.Of(strconv.FormatBool(f.Has("true")))
	case "checkboxes":
		return etag.Of(slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(value string) bool { return value == "" })...)
	default:
		return etag.Of(newlines.Replace(f.Value()))
	}
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// IsLong reports whether the field holds text of several lines.
func (f field) IsLong() bool { return f.Kind == "markdown" || f.Kind == "textarea" }

// Present formats the value that the other person saved, with the field's own labels.
func (f field) Present() string {
	if f.Kind == "checkbox" {
		if slices.Contains(f.Change.present, "true") {
			return "ticked"
		}
		return "not ticked"
	}
	labels := slices.Clone(f.Change.present)
	for _, option := range f.Options {
		if at := slices.Index(f.Change.present, option.Value); at >= 0 {
			labels[at] = option.Label
		}
	}
	return cmp.Or(strings.Join(labels, ", "), "none")
}

// Diff shows what saving the typed text would do to the present one.
func (f field) Diff() []diffChunk { return diffLines(strings.Join(f.Change.present, ""), f.Value()) }
