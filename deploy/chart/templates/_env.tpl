{{/* Takes a dict of variables. A value that is a dict names a key of a Secret, and an empty one is left out. */}}
{{- define "hamlet.variables" -}}
{{- range $name, $value := . }}
{{- if kindIs "map" $value }}
- name: {{ $name }}
  valueFrom: {secretKeyRef: {name: {{ $value.name | quote }}, key: {{ $value.key | quote }}}}
{{- else if toString $value }}
- name: {{ $name }}
  value: {{ toString $value | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ $databaseURL). */}}
{{- define "hamlet.databaseEnv" -}}
{{- $env := dict "HAMLET_DATABASE_URL" (last .) }}
{{- with (first .).Values.database.tls }}
{{- if .secret }}
{{- $_ := set $env "PGSSLROOTCERT" "/etc/hamlet/postgres/ca.crt" }}
{{- if .clientCertificate }}
{{- $_ := merge $env (dict "PGSSLCERT" "/etc/hamlet/postgres/tls.crt" "PGSSLKEY" "/etc/hamlet/postgres/tls.key") }}
{{- end }}
{{- else if .clientCertificate }}
{{- fail "database.tls.clientCertificate needs database.tls.secret" }}
{{- end }}
{{- end }}
{{- include "hamlet.variables" $env }}
{{- end }}

{{/* Go trusts every file in these folders. The first has the public authorities. */}}
{{- define "hamlet.trustEnv" -}}
{{- if .privateCA }}
{{- include "hamlet.variables" (dict "SSL_CERT_DIR" "/etc/ssl/certs:/etc/hamlet/private-ca") }}
{{- end }}
{{- end }}

{{- define "hamlet.natsEnv" -}}
{{- $env := dict "HAMLET_NATS_URL" .url "HAMLET_NATS_REPLICAS" (int .streamReplicas | default "") }}
{{- if .credentials.name }}
{{- $_ := set $env "HAMLET_NATS_CREDS_FILE" (print "/etc/hamlet/nats-credentials/" .credentials.key) }}
{{- end }}
{{- if .tls.secret }}
{{- $_ := set $env "HAMLET_NATS_CA_FILE" "/etc/hamlet/nats/ca.crt" }}
{{- if .tls.clientCertificate }}
{{- $_ := merge $env (dict "HAMLET_NATS_CERT_FILE" "/etc/hamlet/nats/tls.crt" "HAMLET_NATS_KEY_FILE" "/etc/hamlet/nats/tls.key") }}
{{- end }}
{{- else if .tls.clientCertificate }}
{{- fail "nats.tls.clientCertificate needs nats.tls.secret" }}
{{- end }}
{{- include "hamlet.variables" $env }}
{{- end }}

{{- define "hamlet.communityEnv" -}}
{{- include "hamlet.variables" (dict
  "HAMLET_SIGNUP" .signUp
  "HAMLET_COMMUNITY_CREATION" .communityCreation
  "HAMLET_PASSWORD_SIGNIN" .passwordSignIn
  "HAMLET_SCIM_TOKEN" .scimToken
  "HAMLET_OAUTH_ALLOW_CIDRS" (join "," .oauth.allowCIDRs)
  "HAMLET_READS_PER_MINUTE" (int .readsPerMinute)
  "HAMLET_WRITES_PER_MINUTE" (int .writesPerMinute)) }}
{{- if .mail.smtpURL }}
{{- include "hamlet.variables" (dict
  "HAMLET_SMTP_URL" .mail.smtpURL
  "HAMLET_MAIL_FROM" (required "mail.smtpURL needs mail.from" .mail.from)
  "HAMLET_MAIL_DIGEST_HOUR" (int .mail.digestHour)) }}
{{- end }}
{{- if .oidc.issuer }}
{{- include "hamlet.variables" (dict
  "HAMLET_OIDC_ISSUER" .oidc.issuer
  "HAMLET_OIDC_CLIENT_ID" (required "oidc.issuer needs oidc.clientID" .oidc.clientID)
  "HAMLET_OIDC_CLIENT_SECRET" .oidc.clientSecret
  "HAMLET_OIDC_GROUPS_CLAIM" .oidc.groupsClaim
  "HAMLET_OIDC_ALLOWED_DOMAINS" (join "," .oidc.allowedDomains)) }}
{{- else if not .passwordSignIn }}
{{- fail "passwordSignIn cannot be false without oidc.issuer, or nobody could sign in" }}
{{- end }}
{{- end }}

{{/* Takes (list $ $part). A component is given only the secrets that it uses. */}}
{{- define "hamlet.env" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $part := last . }}
{{- include "hamlet.variables" (dict
  "HAMLET_PUBLIC_URL" $values.publicURL
  "HAMLET_SERVICE_TOKEN" $values.serviceToken
  "HAMLET_OTHER_SERVICE_TOKEN" ($values.otherServiceToken | default "")
  "HAMLET_LISTEN" (print ":" $part.port)
  "HAMLET_OPS_LISTEN" ":9091"
  "HAMLET_SHUTDOWN_DELAY" (print $part.shutdownDelaySeconds "s")
  "HAMLET_LOG_LEVEL" $values.logLevel) }}
{{- include "hamlet.trustEnv" $values }}

{{- $parts := include "hamlet.parts" $root | fromYaml }}
{{- range $part.calls }}
{{- $callee := get $parts . }}
{{- include "hamlet.variables" (dict (print "HAMLET_" (upper . | replace "-" "_") "_ADDR") (print $callee.fullName ":" $callee.port)) }}
{{- end }}

{{- if $values.tls.secret }}
{{- include "hamlet.variables" (dict
  "HAMLET_TLS_CERT_FILE" "/etc/hamlet/tls/tls.crt"
  "HAMLET_TLS_KEY_FILE" "/etc/hamlet/tls/tls.key"
  "HAMLET_TLS_CA_FILE" "/etc/hamlet/tls/ca.crt"
  "HAMLET_TLS_MUTUAL" $values.tls.mutual) }}
{{- else if $values.tls.mutual }}
{{- fail "tls.mutual needs tls.secret" }}
{{- end }}

{{- if $values.tracing.endpoint }}
{{- include "hamlet.variables" (dict
  "OTEL_EXPORTER_OTLP_ENDPOINT" $values.tracing.endpoint
  "OTEL_EXPORTER_OTLP_PROTOCOL" $values.tracing.protocol
  "OTEL_TRACES_SAMPLER" "parentbased_traceidratio"
  "OTEL_TRACES_SAMPLER_ARG" $values.tracing.sampleRatio) }}
{{- end }}

{{- if $part.grpc }}
{{- include "hamlet.databaseEnv" (list $root $part.databaseURL) }}
{{- include "hamlet.variables" (dict "HAMLET_DATABASE_POOL_SIZE" ($part.databasePoolSize | default "")) }}
{{- include "hamlet.natsEnv" $values.nats }}
{{- end }}

{{- if eq $part.name "community" }}
{{- include "hamlet.communityEnv" $values }}
{{- else if eq $part.name "search" }}
{{- include "hamlet.variables" (dict
  "HAMLET_SEARCH_CACHE_MB" (int $values.searchCacheMB)
  "HAMLET_EMBEDDING_MODEL" $values.embedding.model
  "HAMLET_EMBEDDING_URL" $values.embedding.url
  "HAMLET_EMBEDDING_API_KEY" $values.embedding.apiKey) }}
{{- else if eq $part.name "webhook" }}
{{- include "hamlet.variables" (dict
  "HAMLET_WEBHOOK_ENCRYPTION_KEY" $values.webhooks.encryptionKey
  "HAMLET_WEBHOOK_ALLOW_CIDRS" (join "," $values.webhooks.allowCIDRs)
  "HAMLET_WEBHOOK_RETRY_SCHEDULE" (join "," $values.webhooks.retrySchedule)) }}
{{- else if eq $part.name "gateway" }}
{{- include "hamlet.variables" (dict
  "HAMLET_TRUSTED_PROXIES" (join "," $values.trustedProxies)
  "HAMLET_OAUTH_CLIENT_DOCUMENTS" $values.oauth.clientDocuments) }}
{{- end }}

{{- with $part.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}
