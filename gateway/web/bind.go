package web

import (
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// readForm gives line ends back as they were typed, since browsers send them as CRLF.
func (v *visit) readForm() error {
	body, err := httpserve.ReadBody(v.r, input.MaxBytes)
	if err != nil {
		return err
	}
	if v.r.PostForm, err = url.ParseQuery(string(body)); err != nil {
		return apierr.New(apierr.InvalidRequest, "The form did not arrive in one piece. Go back, and send it again.")
	}
	for _, values := range v.r.PostForm {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, "\r\n", "\n")
		}
	}
	return nil
}

// bind fills a request from the path's wildcards, and else from the values. Unlike the API
// it ignores names that it does not know: forms have buttons, and links collect tracking parameters.
//
// An optional text that was left as it was drawn is not sent.
// A box that is not ticked sends nothing, so a form sends an empty value before its boxes.
func bind(request protoreflect.Message, r *http.Request, values url.Values) error {
	fields := request.Descriptor().Fields()
	var mask fieldmaskpb.FieldMask
	for i := range fields.Len() {
		field := fields.Get(i)
		name := string(field.Name())
		given := values[name]
		if inPath := r.PathValue(name); inPath != "" {
			given = []string{inPath}
		}
		if len(given) == 0 || field.HasPresence() && field.Kind() == protoreflect.StringKind && isUntouched(values, name) {
			continue
		}
		mask.Paths = append(mask.Paths, name)
		if err := setField(request, field, given); err != nil {
			return err
		}
	}
	if field := fields.ByName("update_mask"); field != nil {
		request.Set(field, protoreflect.ValueOfMessage(mask.ProtoReflect()))
	}
	return nil
}

func setField(request protoreflect.Message, field protoreflect.FieldDescriptor, given []string) error {
	last := given[len(given)-1]
	switch {
	case field.Kind() == protoreflect.StringKind && field.IsList():
		for _, item := range given {
			if item != "" {
				request.Mutable(field).List().Append(protoreflect.ValueOfString(item))
			}
		}
	case field.Kind() == protoreflect.StringKind:
		request.Set(field, protoreflect.ValueOfString(last))
	case field.Kind() == protoreflect.BoolKind:
		request.Set(field, protoreflect.ValueOfBool(last == "true"))
	case jsonwire.IsTime(field):
		moment, err := input.OptionalTime(string(field.Name()), last)
		if moment == nil {
			return err
		}
		request.Set(field, protoreflect.ValueOfMessage(timestamppb.New(*moment).ProtoReflect()))
	}
	return nil
}
