// Package proto holds what the generated Go leaves out: the protos' comments.
package proto

import _ "embed"

// DescriptorSet is an encoded FileDescriptorSet of Hamlet's own protos, with
// their comments and without their imports.
//
//go:embed api.binpb
var DescriptorSet []byte
