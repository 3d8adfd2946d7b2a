package web

import (
	"html/template"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// form is one form of a page. If it is the one that was just sent, it has what was typed and what was wrong.
type form struct {
	Path string
	Sent bool

	visit *visit
	typed url.Values
	// edits is set for a form that changes something which others may be changing too.
	edits bool
}

// Form returns the form that posts to this path.
func (v *visit) Form(path string) form {
	if v.r.PostForm == nil || path != v.r.URL.EscapedPath() {
		return form{Path: path, visit: v}
	}
	return form{Path: path, visit: v, Sent: true, typed: v.r.PostForm}
}

// EditForm is [visit.Form] for a form that sends a `version`. Its fields show what others have changed since it was opened.
func (v *visit) EditForm(path string) form {
	f := v.Form(path)
	f.edits = true
	return f
}

// To is the address of a form, which keeps the page's place in its list. It has a question mark even with no
// parameters: a browser whose form fails to reach the page's own address drops the page from its history.
func (v *visit) To(path string) string { return path + "?" + v.place().Encode() }

// Action is where the form posts to.
func (f form) Action() string { return f.visit.To(f.Path) }

// Preview is the content that was typed, rendered, if that was asked for. Rendering is work, for which one must be signed in.
func (f form) Preview() (template.HTML, error) {
	const longestContent = 65_535
	if f.visit.Me == nil || !f.typed.Has("preview") || utf8.RuneCountInString(f.typed.Get("content")) > longestContent {
		return "", nil
	}
	return f.visit.Markdown(f.typed.Get("content"))
}

// field is one control, as the template "field" draws it.
type field struct {
	ID, Name, Label, Kind, Hint string
	Values                      []string
	Options                     []option
	Required                    bool
	// Digest tells, when an edit form comes back, which value the field was drawn from.
	Digest string
	// Change is nil unless someone else has changed that value since.
	Change *change

	// sentBy is nil unless its form was just sent.
	sentBy *visit
}

type option struct{ Value, Label string }

// Field returns a control of this kind, with what was typed into it or else its present values.
func (f form) Field(kind, name, label string, present ...string) field {
	return f.List(kind, name, label, present)
}

// List is [form.Field] for values that are a slice already.
func (f form) List(kind, name, label string, present []string) field {
	control := field{ID: strings.ReplaceAll(f.Path, "/", "-") + "-" + name, Name: name, Label: label, Kind: kind, Values: present}
	if f.typed.Has(name) && kind != "password" {
		control.Values = f.typed[name]
	}
	if f.edits {
		control.merge(present, f.typed.Get(control.DigestName()))
	}
	if f.Sent {
		control.sentBy = f.visit
	}
	if kind == "date" {
		control.Label += ", at 00:00 UTC"
	}
	return control
}

// drawnField is a field with the parts of a refusal that it shows.
type drawnField struct {
	field
	// Refusal is about the whole form, and stands above its first field.
	Refusal, Problem string
}

// Sent reports whether the field has what was sent, and not what is stored.
func (f field) Sent() bool { return f.sentBy != nil }

// Drawn is called once for each field that the page has.
func (f field) Drawn() drawnField {
	if f.Kind == "select" && f.Value() != "" && !slices.ContainsFunc(f.Options, func(o option) bool { return o.Value == f.Value() }) {
		// A browser would choose the first option in its place.
		f.Options = append(slices.Clip(f.Options), option{f.Value(), f.Value()})
	}
	v := f.sentBy
	if v == nil {
		return drawnField{field: f}
	}
	v.typedTextIsShown = true
	return drawnField{field: f, Refusal: v.refusal.takeMessage(), Problem: v.refusal.takeProblem(f.Name, f.Label)}
}

func (f field) Value() string {
	if len(f.Values) == 0 {
		return ""
	}
	return f.Values[len(f.Values)-1]
}

func (f field) Has(value string) bool { return slices.Contains(f.Values, value) }

// The functions that a template pipes a field through.
var fieldFunctions = template.FuncMap{
	"required": func(f field) field {
		f.Required = true
		return f
	},
	"hint": func(hint string, f field) field {
		f.Hint = hint
		return f
	},
	"option": func(value, label string, f field) field {
		f.Options = append(slices.Clip(f.Options), option{value, label})
		return f
	},
	"options": func(values []string, f field) field {
		f.Options = slices.Clip(f.Options)
		for _, value := range values {
			f.Options = append(f.Options, option{value, value})
		}
		return f
	},
	"groups": func(groups []*communityv1.Group, f field) field {
		f.Options = slices.Clip(f.Options)
		for _, group := range groups {
			f.Options = append(f.Options, option{group.GetSlug(), group.GetName()})
		}
		return f
	},
	"categories": func(categories []*communityv1.Category, f field) field {
		f.Options = slices.Clip(f.Options)
		for _, category := range categories {
			f.Options = append(f.Options, option{category.GetSlug(), category.GetName()})
		}
		return f
	},
}
