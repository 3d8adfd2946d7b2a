# All of Hamlet on one machine. Start it, make the first account, and sign in at http://localhost:8080:
#
#   docker compose up --wait
#   docker compose exec community /hamlet admin bootstrap --email you@example.com
#
# The default secrets work only while the public URL is loopback. docs/deploying.md says what to set for others to reach it.
name: hamlet

# Each component lists what it reads, so that it gets no other's secrets. A name with no value is taken from .env, if it is set there.
x-settings: &settings
  HAMLET_PUBLIC_URL: ${HAMLET_PUBLIC_URL:-http://localhost:8080}
  HAMLET_SERVICE_TOKEN: ${HAMLET_SERVICE_TOKEN:-only-for-trying-it-out}
  HAMLET_OPS_LISTEN: ":9091"
  HAMLET_COMMUNITY_ADDR: community:9090
  HAMLET_SEARCH_ADDR: search:9090
  HAMLET_APPROVALS_ADDR: approvals:9090
  HAMLET_WEBHOOK_ADDR: webhook:9090
  HAMLET_MCP_BRIDGE_ADDR: mcp-bridge:8080
  <<: {
    HAMLET_OTHER_SERVICE_TOKEN, HAMLET_LOG_LEVEL, HAMLET_SHUTDOWN_DELAY, HAMLET_PPROF,
    HAMLET_TLS_CERT_FILE, HAMLET_TLS_KEY_FILE, HAMLET_TLS_CA_FILE, HAMLET_TLS_MUTUAL,
    GOMEMLIMIT, SSL_CERT_FILE,
    OTEL_SDK_DISABLED, OTEL_TRACES_EXPORTER, OTEL_TRACES_SAMPLER, OTEL_TRACES_SAMPLER_ARG, OTEL_SERVICE_NAME, OTEL_RESOURCE_ATTRIBUTES,
    OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT,
    OTEL_EXPORTER_OTLP_PROTOCOL, OTEL_EXPORTER_OTLP_TRACES_PROTOCOL,
    OTEL_EXPORTER_OTLP_HEADERS, OTEL_EXPORTER_OTLP_TRACES_HEADERS,
    OTEL_EXPORTER_OTLP_TIMEOUT, OTEL_EXPORTER_OTLP_TRACES_TIMEOUT,
    OTEL_EXPORTER_OTLP_COMPRESSION, OTEL_EXPORTER_OTLP_TRACES_COMPRESSION,
    OTEL_EXPORTER_OTLP_INSECURE, OTEL_EXPORTER_OTLP_TRACES_INSECURE,
    OTEL_EXPORTER_OTLP_CERTIFICATE, OTEL_EXPORTER_OTLP_TRACES_CERTIFICATE,
    OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE, OTEL_EXPORTER_OTLP_TRACES_CLIENT_CERTIFICATE,
    OTEL_EXPORTER_OTLP_CLIENT_KEY, OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY,
    OTEL_BSP_SCHEDULE_DELAY, OTEL_BSP_EXPORT_TIMEOUT, OTEL_BSP_MAX_QUEUE_SIZE, OTEL_BSP_MAX_EXPORT_BATCH_SIZE,
    OTEL_ATTRIBUTE_COUNT_LIMIT, OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT, OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT,
  }

x-database: &database
  HAMLET_DATABASE_URL: ${HAMLET_DATABASE_URL:-postgres://hamlet:${POSTGRES_PASSWORD:-only-for-trying-it-out}@postgres/hamlet?sslmode=disable}
  SSL_CERT_FILE:

x-storage: &storage
  <<: *database
  HAMLET_DATABASE_POOL_SIZE:
  HAMLET_NATS_URL: ${HAMLET_NATS_URL:-nats://nats:4222}
  HAMLET_NATS_REPLICAS:
  HAMLET_NATS_CREDS_FILE:
  HAMLET_NATS_CA_FILE:
  HAMLET_NATS_CERT_FILE:
  HAMLET_NATS_KEY_FILE:

x-binary: &binary
  build: {context: ., dockerfile: deploy/Dockerfile}
  read_only: true
  cap_drop: [ALL]

x-part: &part
  <<: *binary
  restart: unless-stopped
  stop_grace_period: 45s
  healthcheck: {test: [CMD, /hamlet, probe], interval: 5s}

x-service: &service
  <<: *part
  environment:
    <<: [*settings, *storage]
  depends_on:
    migrate: {condition: service_completed_successfully}

services:
  gateway:
    <<: *part
    command: [serve, gateway]
    environment:
      <<: *settings
      HAMLET_TRUSTED_PROXIES:
      HAMLET_OAUTH_CLIENT_DOCUMENTS:
    ports: ["${HAMLET_PUBLISH:-127.0.0.1:8080}:8080"]

  mcp-bridge:
    <<: *part
    command: [serve, mcp-bridge]
    environment:
      <<: *settings
      HAMLET_MCP_ALLOWED_HOSTS:
      HAMLET_MCP_ALLOWED_ORIGINS:

  community:
    <<: *service
    command: [serve, community]
    environment:
      <<: [*settings, *storage]
      HAMLET_SIGNUP:
      HAMLET_COMMUNITY_CREATION:
      HAMLET_PASSWORD_SIGNIN:
      HAMLET_READS_PER_MINUTE:
      HAMLET_WRITES_PER_MINUTE:
      HAMLET_IMAGE_QUOTA_MB:
      HAMLET_OAUTH_ALLOW_CIDRS:
      HAMLET_OIDC_ISSUER:
      HAMLET_OIDC_CLIENT_ID:
      HAMLET_OIDC_CLIENT_SECRET:
      HAMLET_OIDC_ALLOWED_DOMAINS:
      HAMLET_OIDC_GROUPS_CLAIM:
      HAMLET_SCIM_TOKEN:
      HAMLET_SMTP_URL:
      HAMLET_MAIL_FROM:
      HAMLET_MAIL_DIGEST_HOUR:
      HAMLET_MAIL_FOLDER:

  search:
    <<: *service
    command: [serve, search]
    environment:
      <<: [*settings, *storage]
      HAMLET_SEARCH_CACHE_MB:
      HAMLET_EMBEDDING_MODEL:
      HAMLET_EMBEDDING_URL:
      HAMLET_EMBEDDING_API_KEY:
      HF_ENDPOINT:
      HF_TOKEN:
      HF_HUB_DOWNLOAD_TIMEOUT:

  approvals:
    <<: *service
    command: [serve, approvals]

  webhook:
    <<: *service
    command: [serve, webhook]
    environment:
      <<: [*settings, *storage]
      HAMLET_WEBHOOK_ENCRYPTION_KEY: ${HAMLET_WEBHOOK_ENCRYPTION_KEY:-only-for-trying-it-out}
      HAMLET_WEBHOOK_ALLOW_CIDRS:
      HAMLET_WEBHOOK_RETRY_SCHEDULE:

  migrate:
    <<: *binary
    command: [migrate]
    environment: *database
    depends_on: [postgres]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: hamlet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-only-for-trying-it-out}
    volumes: ["postgres:/var/lib/postgresql/data"]

  nats:
    image: nats:2-alpine
    restart: unless-stopped
    command: [--jetstream, --store_dir, /data]
    volumes: ["nats:/data"]

volumes:
  postgres:
  nats:
