# Where users reach the gateway, with no path. The default suits `kubectl port-forward`.
publicURL: http://localhost:8080

image:
  # Build deploy/Dockerfile, and push it where the cluster can pull it.
  repository: hamlet
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The chart creates no Secret. Each of these names a key in one that exists before the install.
serviceToken: {name: hamlet, key: service-token}
# Empty, or a Secret's key: a second token that is accepted but never sent, for rotating the first.
otherServiceToken: ""
# Empty, or a Secret's key with authorities to trust as well as the public ones, in PEM: {name: private-ca, key: ca.crt}.
privateCA: ""

database:
  url: {name: hamlet, key: database-url}
  tls:
    # A Secret with ca.crt. End the URL with sslmode=verify-full.
    secret: ""
    # Whether it also has a client certificate, in tls.crt and tls.key.
    clientCertificate: false

nats:
  # It may hold a user and a password, or a token. tls:// turns TLS on.
  url: {name: hamlet, key: nats-url}
  # How many NATS servers keep the stream. Use 3 on a cluster. With 0, a new stream has one, and an existing one is left alone.
  streamReplicas: 0
  # A .creds file, if the name is set.
  credentials: {name: "", key: user.creds}
  tls:
    secret: ""
    clientCertificate: false

# TLS between the components, and for gRPC clients.
tls:
  # A Secret with ca.crt, tls.crt and tls.key. docs/deploying.md lists the names that the certificate needs.
  secret: ""
  # Whether clients must present a certificate too.
  mutual: false

# docs/reference.md explains these.
signUp: invite
communityCreation: operators
passwordSignIn: true
readsPerMinute: 1200
writesPerMinute: 120
# The ranges that the ingress controller connects from, such as [10.244.0.0/16]. An Ingress needs them.
trustedProxies: []
logLevel: info
# Keep search's memory limit at least 400Mi above this, or 200Mi if it runs no model itself.
searchCacheMB: 64
embedding:
  # Empty for the model that the image carries, "none", or the name that the server at `url` knows.
  model: ""
  # An OpenAI-compatible server that runs the model instead of the search service, such as http://embeddings:8080/v1.
  url: ""
  # Empty, or a Secret's key: {name: hamlet, key: embedding-api-key}.
  apiKey: ""

mail:
  # Empty, which sends no mail, or a Secret's key that holds an smtp:// or smtps:// URL: {name: hamlet, key: smtp-url}.
  smtpURL: ""
  # The sender, such as "Hamlet <hamlet@example.com>".
  from: ""
  # When daily digests are sent, in UTC.
  digestHour: 7

oidc:
  issuer: ""
  clientID: ""
  clientSecret: {name: hamlet, key: oidc-client-secret}
  # Verified addresses in these domains get an account without an invitation. ["*"] admits everyone whom the provider does.
  allowedDomains: []
  # The claim that lists a person's groups, such as "groups".
  groupsClaim: ""
# Empty, or a Secret's key, which turns SCIM on: {name: hamlet, key: scim-token}.
scimToken: ""
oauth:
  # Set this to false if the community service cannot reach the internet. MCP clients then register instead.
  clientDocuments: true
  allowCIDRs: []
webhooks:
  encryptionKey: {name: hamlet, key: webhook-encryption-key}
  allowCIDRs: []
  retrySchedule: []

# After this the migration Job gives up. Keep it below Helm's --timeout, which is five minutes.
migrationDeadlineSeconds: 280

tracing:
  # An OTLP collector, such as http://collector.observability:4318.
  endpoint: ""
  protocol: http/protobuf
  # The share of new traces that are kept.
  sampleRatio: 0.1

# Defaults for every component, which `parts` can override. The migration Job uses those that apply to it.
# A component's maps are merged with these, but an empty nodeSelector, tolerations or affinity clears the default.
defaults:
  # 0 stops a component, even one with autoscaling.
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 96Mi}
    limits: {memory: 256Mi}
  autoscaling:
    enabled: false
    # With autoscaling, `replicas` is the minimum.
    maxReplicas: 6
    targetCPUPercent: 70
  disruptionBudget: true
  # How long a pod keeps serving after it stops being ready.
  # Callers find its replacement through DNS, which CoreDNS may cache for 30 seconds.
  shutdownDelaySeconds: 35
  extraEnv: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # One that exists before the install, such as for a cloud's workload identity. No token for Kubernetes's API is mounted.
  serviceAccountName: ""

# Settings for each component. A service may also have a `databaseURL` of its own, as {name, key}.
# These pools keep an upgrade of two replicas within Postgres's default 100 connections. docs/deploying.md has the calculation.
parts:
  community:
    # It has two pools of this size: one is for authentication.
    databasePoolSize: 6
    # Hashing a password takes tens of megabytes.
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}
  search:
    databasePoolSize: 7
    resources:
      requests: {cpu: 100m, memory: 320Mi}
      limits: {memory: 512Mi}
  approvals:
    databasePoolSize: 2
  webhook:
    databasePoolSize: 2
  gateway: {}
  mcp-bridge: {}

service:
  # The type of the gateway's Service. The other Services are headless, so that callers see every replica.
  type: ClusterIP
  annotations: {}

ingress:
  # Its host is that of publicURL.
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""
  # Also route *.<host>, for MCP at {community}.<host>/mcp.
  communityHosts: false

networkPolicy:
  enabled: true
  # Namespaces whose pods may call the four services over gRPC.
  grpcClientNamespaces: []
  # Namespaces that may reach the gateway. If there are none, anything may.
  gatewayClientNamespaces: []
  # Namespaces that may scrape metrics.
  monitoringNamespaces: [monitoring]

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's sidecar.
  dashboard: false
  # Labels for these three objects, so that Prometheus selects them.
  labels: {}
