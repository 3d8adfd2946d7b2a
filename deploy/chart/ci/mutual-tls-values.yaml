# TLS on every connection, and a stream that three NATS servers keep.
tls:
  secret: hamlet-tls
  mutual: true
database:
  tls:
    secret: postgres-ca
nats:
  streamReplicas: 3
  tls:
    secret: nats-client
    clientCertificate: true
