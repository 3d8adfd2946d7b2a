version: v2
inputs:
  - directory: proto
plugins:
  - local: .bin/protoc-gen-go
    out: proto
    opt: paths=source_relative
  - local: .bin/protoc-gen-go-grpc
    out: proto
    opt: [paths=source_relative, require_unimplemented_servers=false]
  - local: .bin/protoc-gen-grpc-gateway
    out: proto
    opt: paths=source_relative
