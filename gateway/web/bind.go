package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// readForm parses the body into PostForm, and converts the CRLF line endings that browsers send to LF.
func (v *visit) readForm() error {
	body, err := httpserve.ReadBody(v.r, input.MaxBytes)
	if err != nil {
		return err
	}
	v.r.PostForm, err = url.ParseQuery(string(body))
	if err != nil {
		return apierr.New(apierr.InvalidRequest, "The form could not be read. Go back, and send it again.")
	}
	for _, values := range v.r.PostForm {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, "\r\n", "\n")
		}
	}
	return nil
}

// bind fills a request from the path's wildcards and from values; the path wins. Unlike the API it ignores unknown names, because
// forms send their buttons and links pick up tracking parameters.
func bind(request proto.Message, r *http.Request, values url.Values) error {
	fields := url.Values{}
	for _, field := range jsonwire.Fields(request.ProtoReflect().Descriptor()) {
		name := string(field.Name())
		isOptionalText := field.HasPresence() && field.Kind() == protoreflect.StringKind
		switch {
		case r.PathValue(name) != "":
			fields.Set(name, r.PathValue(name))
		case !values.Has(name), isOptionalText && isUntouched(values, name):
		case field.IsList() && apischema.TextKindOf(field) == apiv1.Text_TEXT_TAG:
			fields[name] = append(input.SplitTags(values.Get(name)), "")
		case jsonwire.IsTime(field) && len(values.Get(name)) == len(time.DateOnly):
			fields.Set(name, values.Get(name)+"T00:00:00Z")
		default:
			fields[name] = values[name]
		}
	}
	return jsonwire.DecodeForm(fields, request)
}
