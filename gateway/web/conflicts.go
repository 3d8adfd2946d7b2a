package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/hamlet/hamlet/internal/api/etag"
)

// change is another person's change to a field of a form that was open.
type change struct {
	present []string
	// Clashes says that the visitor changed the field too, and differently. The field then keeps what they typed.
	Clashes bool
}

// DigestName is the name of the hidden input that holds the field's Digest.
func (f field) DigestName() string { return f.Name + ".was" }

// isUntouched reports whether a text field comes back as it was drawn. A browser changes its line ends, which is no edit.
func isUntouched(values url.Values, name string) bool {
	return values.Get(field{Name: name}.DigestName()) == field{}.digest(values[name])
}

// merge compares the present value with the one that the form was drawn from. A field that the visitor left alone
// takes the present value, or sending the form again would undo the other person's change.
func (f *field) merge(present []string, drawnFrom string) {
	f.Digest = f.digest(present)
	typed := f.digest(f.Values)
	if drawnFrom == "" || drawnFrom == f.Digest {
		return
	}
	f.Change = &change{present: present, Clashes: typed != drawnFrom && typed != f.Digest}
	if !f.Change.Clashes {
		f.Values = present
	}
}

// Showing is the form with a field as it is drawn, which after a merge is not as it was sent.
func (f form) Showing(control field) form {
	if f.Sent {
		f.typed = maps.Clone(f.typed)
		f.typed[control.Name] = control.Values
	}
	return f
}

// digest is the same for a stored value and for what a browser sends back of it.
func (f field) digest(values []string) string {
	switch f.Values = values; f.Kind {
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

// Present words the value that the other person left, as the field's own controls do.
func (f field) Present() string {
	if f.Kind == "checkbox" {
		return map[bool]string{true: "ticked", false: "not ticked"}[slices.Contains(f.Change.present, "true")]
	}
	labels := slices.Clone(f.Change.present)
	for _, option := range f.Options {
		if at := slices.Index(f.Change.present, option.Value); at >= 0 {
			labels[at] = option.Label
		}
	}
	return cmp.Or(strings.Join(labels, ", "), "none")
}

// diffPart is some lines that are in the present text, in the typed one, or in both.
type diffPart struct {
	Text           string
	Removed, Added bool
}

// Diff shows what saving the typed text would do to the present one.
func (f field) Diff() (parts []diffPart) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 100 * time.Millisecond
	present, typed, lines := differ.DiffLinesToRunes(newlines.Replace(strings.Join(f.Change.present, ""))+"\n", f.Value()+"\n")
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(present, typed, false), lines) {
		parts = append(parts, diffPart{Text: diff.Text, Removed: diff.Type == diffmatchpatch.DiffDelete, Added: diff.Type == diffmatchpatch.DiffInsert})
	}
	return parts
}
