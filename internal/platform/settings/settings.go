// Package settings reads Hamlet's environment variables, and reports every wrong one at once.
package settings

import (
	"errors"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/platform/events"
)

// Part is one of the programs that `hamlet serve` runs.
type Part string

// Every part has the same name in commands, logs and settings.
const (
	Community Part = "community"
	Search    Part = "search"
	Approvals Part = "approvals"
	Webhook   Part = "webhook"
	Gateway   Part = "gateway"
	MCPBridge Part = "mcp-bridge"
)

// Parts lists them in the order to start. They stop in reverse.
var Parts = []Part{Community, Search, Approvals, Webhook, Gateway, MCPBridge}

// ServesGRPC tells the services from the two parts that serve HTTP.
func (p Part) ServesGRPC() bool { return p != Gateway && p != MCPBridge }

// AddressVariable names the setting that tells the other parts where this one is.
func (p Part) AddressVariable() string {
	return "HAMLET_" + strings.ToUpper(strings.ReplaceAll(string(p), "-", "_")) + "_ADDR"
}

// Settings are what the environment says. docs/settings.md describes each.
type Settings struct {
	DatabaseURL     string
	PoolSize        int // 0 is the default
	NATS            events.Config
	ServiceToken    string
	PublicURL       links.Site
	Listen          string
	Addresses       map[Part]string
	OpenSignUp      bool
	OpenCreation    bool
	ReadsPerMinute  int
	WritesPerMinute int
	TrustedProxies  []netip.Prefix
	LogLevel        slog.Level
	SearchCacheMB   int

	// EmbeddingModel is empty for the default model.
	EmbeddingModel, EmbeddingURL, EmbeddingAPIKey string

	OpsListen                    string
	ShutdownDelay                time.Duration
	TLS                          certs.Files
	ExportTraces, TracesOverGRPC bool

	OIDCIssuer         string
	OIDCClientID       string
	OIDCClientSecret   string
	OIDCAllowedDomains []string
	NoPasswords        bool

	WebhookEncryptionKey string
	WebhookAllowedRanges []netip.Prefix
	WebhookRetrySchedule []time.Duration
}

var defaultRetrySchedule = []time.Duration{
	5 * time.Second, 5 * time.Minute, 30 * time.Minute,
	2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// Getenv looks a variable up, as [os.Getenv] does.
type Getenv func(name string) string

// ForPart reads the settings of `hamlet serve`.
func ForPart(part Part, getenv Getenv) (Settings, error) {
	s := Settings{Listen: ":9090"}
	if !part.ServesGRPC() {
		s.Listen = ":8080"
	}
	err := s.read(getenv, required[part], part)
	return s, err
}

// ForDatabase reads the settings of the commands that need only the database.
func ForDatabase(getenv Getenv) (s Settings, err error) {
	err = s.read(getenv, []string{DatabaseVariable})
	return s, err
}

// ForDev reads the settings of `hamlet dev`, which needs none.
func ForDev(getenv Getenv) (Settings, error) {
	s := Settings{OpenSignUp: true, OpenCreation: true}
	err := s.read(getenv, nil, Parts...)
	return s, err
}

// DatabaseVariable names the setting that says where Postgres is.
const DatabaseVariable = "HAMLET_DATABASE_URL"

const (
	poolSize     = "HAMLET_DATABASE_POOL_SIZE"
	natsURL      = "HAMLET_NATS_URL"
	serviceToken = "HAMLET_SERVICE_TOKEN"
	publicURL    = "HAMLET_PUBLIC_URL"
	webhookKey   = "HAMLET_WEBHOOK_ENCRYPTION_KEY"

	tlsCert   = "HAMLET_TLS_CERT_FILE"
	tlsKey    = "HAMLET_TLS_KEY_FILE"
	tlsCA     = "HAMLET_TLS_CA_FILE"
	tlsMutual = "HAMLET_TLS_MUTUAL"
	natsCert  = "HAMLET_NATS_CERT_FILE"
	natsKey   = "HAMLET_NATS_KEY_FILE"

	oidcIssuer       = "HAMLET_OIDC_ISSUER"
	oidcClientID     = "HAMLET_OIDC_CLIENT_ID"
	oidcClientSecret = "HAMLET_OIDC_CLIENT_SECRET"
	passwordSignIn   = "HAMLET_PASSWORD_SIGNIN"
)

var required = map[Part][]string{
	Community: {serviceToken, publicURL, DatabaseVariable, natsURL, Approvals.AddressVariable()},
	Approvals: {serviceToken, publicURL, DatabaseVariable, natsURL, Community.AddressVariable(), Search.AddressVariable()},
	Search:    {serviceToken, publicURL, DatabaseVariable, natsURL, Community.AddressVariable()},
	Webhook:   {serviceToken, publicURL, DatabaseVariable, natsURL, Community.AddressVariable(), webhookKey},
	MCPBridge: {serviceToken, publicURL, Community.AddressVariable(), Search.AddressVariable()},
	Gateway:   {serviceToken, publicURL, Community.AddressVariable(), Search.AddressVariable(), Approvals.AddressVariable(), Webhook.AddressVariable(), MCPBridge.AddressVariable()},
}

// parsers says how each variable is read into s.
func (s *Settings) parsers() map[string]parser {
	parsers := map[string]parser{
		DatabaseVariable:                     into(&s.DatabaseURL, parseDatabaseURL),
		poolSize:                             into(&s.PoolSize, parseCount),
		natsURL:                              into(&s.NATS.URL, parseNATSURL),
		serviceToken:                         into(&s.ServiceToken, parseSecret),
		publicURL:                            into(&s.PublicURL, parseSite),
		"HAMLET_LISTEN":                      into(&s.Listen, parseAddress),
		"HAMLET_SIGNUP":                      into(&s.OpenSignUp, either("invite", "open")),
		oidcIssuer:                           into(&s.OIDCIssuer, parseIssuer),
		oidcClientID:                         into(&s.OIDCClientID, verbatim),
		oidcClientSecret:                     into(&s.OIDCClientSecret, verbatim),
		"HAMLET_OIDC_ALLOWED_DOMAINS":        into(&s.OIDCAllowedDomains, listOf(parseDomain)),
		passwordSignIn:                       into(&s.NoPasswords, either("true", "false")),
		"HAMLET_COMMUNITY_CREATION":          into(&s.OpenCreation, either("operators", "anyone")),
		"HAMLET_READS_PER_MINUTE":            into(&s.ReadsPerMinute, parseCount),
		"HAMLET_WRITES_PER_MINUTE":           into(&s.WritesPerMinute, parseCount),
		"HAMLET_TRUSTED_PROXIES":             into(&s.TrustedProxies, listOf(parseRange)),
		webhookKey:                           into(&s.WebhookEncryptionKey, parseSecret),
		"HAMLET_WEBHOOK_ALLOW_CIDRS":         into(&s.WebhookAllowedRanges, listOf(parseRange)),
		"HAMLET_WEBHOOK_RETRY_SCHEDULE":      into(&s.WebhookRetrySchedule, listOf(parseWait)),
		"HAMLET_SEARCH_CACHE_MB":             into(&s.SearchCacheMB, parseCount),
		"HAMLET_EMBEDDING_MODEL":             into(&s.EmbeddingModel, verbatim),
		"HAMLET_EMBEDDING_URL":               into(&s.EmbeddingURL, parseEmbeddingURL),
		"HAMLET_EMBEDDING_API_KEY":           into(&s.EmbeddingAPIKey, verbatim),
		"HAMLET_OPS_LISTEN":                  into(&s.OpsListen, parseAddress),
		"HAMLET_SHUTDOWN_DELAY":              into(&s.ShutdownDelay, parseDelay),
		tlsCert:                              into(&s.TLS.Cert, parseFile),
		tlsKey:                               into(&s.TLS.Key, parseFile),
		tlsCA:                                into(&s.TLS.CA, parseFile),
		tlsMutual:                            into(&s.TLS.Mutual, either("false", "true")),
		natsCert:                             into(&s.NATS.CertFile, parseFile),
		natsKey:                              into(&s.NATS.KeyFile, parseFile),
		"HAMLET_NATS_CA_FILE":                into(&s.NATS.CAFile, parseFile),
		"HAMLET_NATS_CREDS_FILE":             into(&s.NATS.CredsFile, parseFile),
		"HAMLET_NATS_REPLICAS":               into(&s.NATS.Replicas, parseReplicas),
		"OTEL_EXPORTER_OTLP_ENDPOINT":        into(&s.ExportTraces, parseCollector),
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": into(&s.ExportTraces, parseCollector),
		"OTEL_EXPORTER_OTLP_PROTOCOL":        into(&s.TracesOverGRPC, either("http/protobuf", "grpc")),
		"HAMLET_LOG_LEVEL":                   into(&s.LogLevel, parseLevel),
	}
	s.Addresses = map[Part]string{}
	for _, part := range Parts {
		parsers[part.AddressVariable()] = func(value string) (err error) {
			s.Addresses[part], err = parseTargets(value)
			return err
		}
	}
	return parsers
}

// read treats an empty variable as unset. No message repeats a value, which may be a secret.
func (s *Settings) read(getenv Getenv, required []string, running ...Part) error {
	s.ReadsPerMinute, s.WritesPerMinute, s.WebhookRetrySchedule = 1200, 120, defaultRetrySchedule
	s.SearchCacheMB = 64
	var problems []string
	for name, parse := range s.parsers() {
		value := strings.TrimSpace(getenv(name))
		if value == "" {
			if slices.Contains(required, name) {
				problems = append(problems, name+" is required")
			}
		} else if err := parse(value); err != nil {
			problems = append(problems, name+" "+err.Error())
		}
	}
	problems = slices.Concat(problems, s.signInProblems(getenv), s.tlsProblems(getenv), s.trialProblems(), s.poolProblems(getenv, running))
	if len(problems) == 0 {
		return nil
	}
	slices.Sort(problems)
	return errors.New("wrong settings:\n  " + strings.Join(problems, "\n  "))
}
