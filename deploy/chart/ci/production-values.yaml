# Behind an Ingress, with single sign-on, autoscaling, monitoring, and a database of its own for search.
publicURL: https://hamlet.example.com
trustedProxies: [10.0.0.0/8]
privateCA: {name: private-ca, key: ca.crt}
passwordSignIn: false
oidc:
  issuer: https://id.example.com/realms/staff
  clientID: hamlet
  allowedDomains: [example.com, eu.example.com]
nats:
  streamReplicas: 3
  credentials: {name: nats-user}
webhooks:
  allowCIDRs: [10.20.0.0/16]
tracing:
  endpoint: http://collector.observability:4318
defaults:
  serviceAccountName: hamlet
  autoscaling: {enabled: true}
parts:
  search:
    databaseURL: {name: hamlet, key: search-database-url}
  webhook:
    autoscaling: {enabled: false}
ingress:
  enabled: true
  className: traefik
  tlsSecret: hamlet-example-com
  communityHosts: true
networkPolicy:
  grpcClientNamespaces: [support-bot]
  gatewayClientNamespaces: [traefik]
monitoring:
  serviceMonitor: true
  alerts: true
  dashboard: true
  labels: {release: prometheus}
mail:
  smtpURL: {name: hamlet, key: smtp-url}
  from: Hamlet <hamlet@example.com>
