package web

import (
	"cmp"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// form is one form on a page. If it was just submitted, it also has the typed values and their errors.
type form struct {
	Path string
	Sent bool

	visit *visit
	typed url.Values
	// edits is set if the form edits something that others may edit concurrently.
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

// To returns a form's URL, with the page's list position. It always has a question mark: if a POST to the page's exact URL fails,
// browsers drop the page from their history.
func (v *visit) To(path string) string { return path + "?" + v.listPosition().Encode() }

// Action is where the form posts to.
func (f form) Action() string { return f.visit.To(f.Path) }

// Preview renders the typed content, if a preview was requested. Rendering is costly, so it needs a signed-in visitor.
func (f form) Preview() (template.HTML, error) {
	const maxContentChars = 65_535
	if f.visit.Me == nil || !f.typed.Has("preview") || utf8.RuneCountInString(f.typed.Get("content")) > maxContentChars {
		return "", nil
	}
	return f.visit.Markdown(f.typed.Get("content"))
}

// field is one form control, as the template "field" renders it.
type field struct {
	ID, Name, Label, Kind, Hint string
	Values                      []string
	Options                     []option
	Required                    bool
	// Digest is a hash of the stored value. An edit form sends it back, so that concurrent changes can be detected.
	Digest string
	// Change is nil unless someone else has changed the value since the form was rendered.
	Change *change

	// submittedIn is nil unless its form was just sent.
	submittedIn *visit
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
		control.submittedIn = f.visit
	}
	if kind == "date" {
		control.Label += ", at 00:00 UTC"
	}
	return control
}

// Tags returns the control in which tags are typed.
func (f form) Tags(present []string) field {
	control := f.Field("text", "tags", "Tags", strings.Join(present, " "))
	control.Hint = "Up to five, with spaces or commas between them."
	return control
}

// fieldWithErrors is a field with the error messages that it shows.
type fieldWithErrors struct {
	field
	// Refusal is the whole form's error, shown above its first field. Problem is this field's error.
	Refusal, Problem string
	// Secrets go with the Refusal.
	Secrets []string
}

// Sent reports whether the field has what was sent, and not what is stored.
func (f field) Sent() bool { return f.submittedIn != nil }

// TakeErrors returns the field with its errors, and marks them as shown. Templates call it once per field.
func (f field) TakeErrors() fieldWithErrors {
	if f.Kind == "select" && f.Value() != "" && !slices.ContainsFunc(f.Options, func(o option) bool { return o.Value == f.Value() }) {
		// Add the missing option, or the browser would silently select the first one.
		f.Options = append(slices.Clip(f.Options), option{f.Value(), f.Value()})
	}
	v := f.submittedIn
	if v == nil {
		return fieldWithErrors{field: f}
	}
	v.typedTextIsShown = true
	return fieldWithErrors{
		field: f, Refusal: v.refusal.takeMessage(), Problem: v.refusal.takeProblem(f.Name, f.Label), Secrets: v.FoundSecrets,
	}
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
	"describedScopes": func(scopes []string, f field) field {
		f.Options = slices.Clip(f.Options)
		for _, scope := range scopes {
			f.Options = append(f.Options, option{scope, cmp.Or(scopeLabels[scope], scope)})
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
