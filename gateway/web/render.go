package web

import (
	"cmp"
	"crypto/rand"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/text/hidden"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

//go:embed templates
var templateFiles embed.FS

// pages maps each page's name to its template, joined with the layout. Parsing is lazy, because only the gateway needs it.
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
	"inText":      hidden.InText,
	"markSecrets": markSecrets,
	"inMarkdown":  hidden.InMarkdown,
	"scopes":      apischema.Scopes,
	"gatedScopes": apischema.GatedScopes,
	"has":         slices.Contains[[]string],
	"condense":    hidden.Condense,
	"static":      staticURL,
	"words":       strings.Fields,
	"join":        strings.Join,
	"local":       local,
	"ago":         func(moment *timestamppb.Timestamp) string { return ago(moment.AsTime(), time.Now()) },
	"rfc3339":     func(moment *timestamppb.Timestamp) string { return moment.AsTime().Format(time.RFC3339) },
	"isPast":      func(moment *timestamppb.Timestamp) bool { return moment != nil && moment.AsTime().Before(time.Now()) },
	"excerpt":     func(text string) string { return shorten(text, 200) },
	"initial":     func(name string) string { return strings.ToUpper(fmt.Sprintf("%.1s", name)) },
	"plainName":   func(label string) string { return strings.TrimSuffix(label, " (agent)") },
	"isAgent":     func(label string) bool { return strings.HasSuffix(label, " (agent)") },
	"snippet":     func(escaped string) template.HTML { return template.HTML(onlyMarks.Sanitize(escaped)) },
	"count":       count,
	"isRetrying":  isRetrying,
}

func count(n int32, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

var onlyMarks = bluemonday.NewPolicy().AllowElements("mark")

// view is the data that a template receives.
type view[Data any] struct {
	*visit
	Title string
	Data  Data
}

// Results is what the template "results" takes.
func (v *visit) Results(results []*searchv1.Result) view[[]*searchv1.Result] {
	return view[[]*searchv1.Result]{visit: v, Data: results}
}

// postForm matches a form's opening tag. Users' text cannot, since it is escaped.
var postForm = regexp.MustCompile(`<form [^>]*method="post"[^>]*>`)

// render writes a page, or returns loadErr if loading its data failed. The main content is rendered before the layout, so that the
// layout can show any error message or typed text that the content did not.
func render[Data any](v *visit, name, title string, data Data, loadErr ...error) error {
	if err := cmp.Or(loadErr...); err != nil {
		return err
	}
	unshown := v.refusal.clone()
	content, err := executeTemplate(v, name, "main", view[Data]{v, title, data})
	if err != nil {
		v.refusal = unshown
		v.typedTextIsShown = false
		return err
	}
	v.takeNotice()
	header, err := executeTemplate(v, name, "header", view[Data]{v, title, data})
	if err != nil {
		return err
	}
	footer, err := executeTemplate(v, name, "footer", view[Data]{v, title, data})
	if err != nil {
		return err
	}
	// A form that failed may still have taken effect, so it keeps its id and a retry is recognized.
	formID := cmp.Or(v.sentFormID(), rand.Text())
	idField := `<input type="hidden" name="` + formIDField + `" value="` + formID + `">`
	v.send(header, postForm.ReplaceAll(content, []byte("$0"+idField)), footer)
	return nil
}

func executeTemplate(v *visit, pageName, templateName string, data any) ([]byte, error) {
	buffer := &pageBuffer{ctx: v.r.Context()}
	if err := pages()[pageName].ExecuteTemplate(buffer, templateName, data); err != nil {
		return nil, fmt.Errorf("render the page %s: %w", pageName, err)
	}
	return buffer.html.Bytes(), nil
}

func (v *visit) send(chunks ...[]byte) {
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.refusal != nil {
		v.w.WriteHeader(v.refusal.code.HTTPStatus())
	}
	for _, chunk := range chunks {
		_, _ = v.w.Write(chunk)
	}
}

func ago(moment, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(moment); {
	case age < -time.Minute:
		return moment.Format("2 Jan 2006, 15:04 UTC")
	case age >= 14*day:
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
