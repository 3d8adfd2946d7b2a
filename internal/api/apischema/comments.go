package apischema

import (
	"fmt"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	hamletproto "github.com/hamlet/hamlet/proto"
)

// Comment returns the comment above a field, message or RPC in its proto, as one line.
func Comment(descriptor protoreflect.Descriptor) string {
	commented, err := commentedFiles().FindDescriptorByName(descriptor.FullName())
	if err != nil {
		return ""
	}
	var words []string
	for line := range strings.Lines(commented.ParentFile().SourceLocations().ByDescriptor(commented).LeadingComments) {
		if !strings.Contains(line, "buf:lint:") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

// commentedFiles can fail only in a broken build, since its input is embedded.
var commentedFiles = sync.OnceValue(func() *protoregistry.Files {
	set := &descriptorpb.FileDescriptorSet{}
	if err := proto.Unmarshal(hamletproto.DescriptorSet, set); err != nil {
		panic(fmt.Errorf("read the embedded descriptors: %w", err))
	}
	files, err := protodesc.FileOptions{AllowUnresolvable: true}.NewFiles(set)
	if err != nil {
		panic(fmt.Errorf("link the embedded descriptors: %w", err))
	}
	return files
})
