package web

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/gateway/web/markdown"
	"github.com/hamlet/hamlet/internal/hidden"
)

//go:embed templates
var templateFiles embed.FS

// pages has each page's template, by its file's name, joined to the layout. Only the gateway needs them parsed.
var pages = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(functions).Funcs(fieldFunctions).ParseFS(templateFiles, "templates/*.html"))
	files, _ := fs.Glob(templateFiles, "templates/pages/*.html")
	parsed := map[string]*template.Template{}
	for _, file := range files {
		parsed[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, file))
	}
	return parsed
})

var functions = template.FuncMap{
	"markdown": markdown.Post,
	"article":  markdown.Article,
	"conceals": markdown.Conceals,
	"pieces":   hidden.Split,
	"static":   staticURL,
	"words":    strings.Fields,
	"join":     strings.Join,
	"local":    local,
	"ago":      func(moment *timestamppb.Timestamp) string { return ago(moment.AsTime(), time.Now()) },
	"exactly":  func(moment *timestamppb.Timestamp) string { return moment.AsTime().Format(time.RFC3339) },
	"excerpt":  func(text string) string { return fmt.Sprintf("%.200s", text) },
	"initial":  func(name string) string { return strings.ToUpper(fmt.Sprintf("%.1s", name)) },
	"bare":     func(label string) string { return strings.TrimSuffix(label, " (agent)") },
	"isAgent":  func(label string) bool { return strings.HasSuffix(label, " (agent)") },
	"snippet":  func(escaped string) template.HTML { return template.HTML(onlyMarks.Sanitize(escaped)) },
	"count": func(n int32, one, many string) string {
		if n == 1 {
			return "1 " + one
		}
		return fmt.Sprint(n, " ", many)
	},
}

var onlyMarks = bluemonday.NewPolicy().AllowElements("mark")

// view is what a template gets.
type view[Data any] struct {
	*visit
	Title string
	Data  Data
}

// render draws a page, unless one of the calls for its data failed.
func render[Data any](v *visit, name, title string, data Data, failures ...error) error {
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	v.takeNotice()
	return write(v, name, "layout", view[Data]{v, title, data})
}

func write[Data any](v *visit, name, part string, data view[Data]) error {
	var page bytes.Buffer
	if err := pages()[name].ExecuteTemplate(&page, part, data); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.refusal != nil {
		v.w.WriteHeader(v.refusal.Code.HTTPStatus())
	}
	_, _ = page.WriteTo(v.w)
	return nil
}

func ago(moment, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(moment); {
	case age < -time.Minute || age >= 14*day:
		return moment.Format("2 Jan 2006")
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprint(int(age/time.Minute), " min ago")
	case age < 2*day:
		return fmt.Sprint(int(age/time.Hour), " h ago")
	default:
		return fmt.Sprint(int(age/day), " days ago")
	}
}
