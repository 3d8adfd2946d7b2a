version: v2
modules:
  - path: proto
  # Printed from their Go packages by `make generate`, so that no registry is needed.
  - path: third_party/proto
    lint:
      ignore: [third_party/proto]
    breaking:
      ignore: [third_party/proto]
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC]
  except:
    # An RPC that creates, reads or changes one thing returns that thing.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use: [FILE]
