# All of Hamlet on one machine. Start it, make the first account, and sign in at http://localhost:8080:
#
#   docker compose up --wait
#   docker compose exec community /hamlet admin bootstrap --email you@example.com
#
# The default secrets work only while the public URL is loopback. docs/deploying.md says what to set for others to reach it.
name: hamlet

x-settings: &settings
  HAMLET_PUBLIC_URL: ${HAMLET_PUBLIC_URL:-http://localhost:8080}
  HAMLET_SERVICE_TOKEN: ${HAMLET_SERVICE_TOKEN:-only-for-trying-it-out}
  HAMLET_OPS_LISTEN: ":9091"
  HAMLET_COMMUNITY_ADDR: community:9090
  HAMLET_SEARCH_ADDR: search:9090
  HAMLET_APPROVALS_ADDR: approvals:9090
  HAMLET_WEBHOOK_ADDR: webhook:9090
  HAMLET_MCP_BRIDGE_ADDR: mcp-bridge:8080

x-storage: &storage
  HAMLET_DATABASE_URL: postgres://hamlet:${POSTGRES_PASSWORD:-only-for-trying-it-out}@postgres/hamlet?sslmode=disable
  HAMLET_NATS_URL: nats://nats:4222

x-binary: &binary
  build: {context: ., dockerfile: deploy/Dockerfile}
  read_only: true
  cap_drop: [ALL]

x-part: &part
  <<: *binary
  env_file: [{path: .env, required: false}]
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
      HAMLET_OAUTH_CLIENT_DOCUMENTS: ${HAMLET_OAUTH_CLIENT_DOCUMENTS:-true}
    ports: ["${HAMLET_PUBLISH:-127.0.0.1:8080}:8080"]

  mcp-bridge:
    <<: *part
    command: [serve, mcp-bridge]
    environment: *settings

  community:
    <<: *service
    command: [serve, community]
    environment:
      <<: [*settings, *storage]
      HAMLET_SIGNUP: ${HAMLET_SIGNUP:-invite}
      HAMLET_COMMUNITY_CREATION: ${HAMLET_COMMUNITY_CREATION:-operators}
      HAMLET_OIDC_ISSUER: ${HAMLET_OIDC_ISSUER:-}
      HAMLET_OIDC_CLIENT_ID: ${HAMLET_OIDC_CLIENT_ID:-}
      HAMLET_OIDC_CLIENT_SECRET: ${HAMLET_OIDC_CLIENT_SECRET:-}
      HAMLET_OIDC_ALLOWED_DOMAINS: ${HAMLET_OIDC_ALLOWED_DOMAINS:-}
      HAMLET_OIDC_GROUPS_CLAIM: ${HAMLET_OIDC_GROUPS_CLAIM:-}
      HAMLET_SCIM_TOKEN: ${HAMLET_SCIM_TOKEN:-}
      HAMLET_SMTP_URL: ${HAMLET_SMTP_URL:-}
      HAMLET_MAIL_FROM: ${HAMLET_MAIL_FROM:-}

  search:
    <<: *service
    command: [serve, search]

  approvals:
    <<: *service
    command: [serve, approvals]

  webhook:
    <<: *service
    command: [serve, webhook]
    environment:
      <<: [*settings, *storage]
      HAMLET_WEBHOOK_ENCRYPTION_KEY: ${HAMLET_WEBHOOK_ENCRYPTION_KEY:-only-for-trying-it-out}

  migrate:
    <<: *binary
    command: [migrate]
    environment: *storage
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
