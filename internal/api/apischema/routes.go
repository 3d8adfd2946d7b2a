package apischema

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Methods lists Hamlet's RPCs, internal ones included, by their full names.
func Methods() (methods []protoreflect.MethodDescriptor) {
	for file := range protoregistry.GlobalFiles.RangeFiles {
		if !strings.HasPrefix(file.Path(), "hamlet/") {
			continue
		}
		for i := range file.Services().Len() {
			declared := file.Services().Get(i).Methods()
			for j := range declared.Len() {
				methods = append(methods, declared.Get(j))
			}
		}
	}
	slices.SortFunc(methods, func(a, b protoreflect.MethodDescriptor) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return methods
}

// Route is where REST serves an RPC.
type Route struct {
	Method string
	Path   string // with fields in braces
}

// RouteOf returns an RPC's route, if it has one.
func RouteOf(method protoreflect.MethodDescriptor) (Route, bool) {
	rule, _ := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
	for _, route := range []Route{
		{http.MethodGet, rule.GetGet()},
		{http.MethodPost, rule.GetPost()},
		{http.MethodPut, rule.GetPut()},
		{http.MethodPatch, rule.GetPatch()},
		{http.MethodDelete, rule.GetDelete()},
	} {
		if route.Path != "" {
			return route, true
		}
	}
	return Route{}, false
}

// PathFields lists the request's fields that the path gives.
func (r Route) PathFields() (names []protoreflect.Name) {
	for segment := range strings.SplitSeq(r.Path, "/") {
		if strings.HasPrefix(segment, "{") {
			names = append(names, protoreflect.Name(strings.Trim(segment, "{}")))
		}
	}
	return names
}

// TakesBody reports whether the other fields come in a JSON body, and not in the query.
func (r Route) TakesBody() bool { return r.Method != http.MethodGet && r.Method != http.MethodDelete }

// FullMethod is an RPC's name as gRPC has it: "/package.Service/Method".
func FullMethod(method protoreflect.MethodDescriptor) string {
	return "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
}

// NewMessage returns an empty message of the generated type, which is linked in whenever its descriptor is.
func NewMessage(message protoreflect.MessageDescriptor) proto.Message {
	generated, err := protoregistry.GlobalTypes.FindMessageByName(message.FullName())
	if err != nil {
		panic(err)
	}
	return generated.New().Interface()
}
