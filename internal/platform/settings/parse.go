package settings

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/net/idna"

	"github.com/hamlet/hamlet/internal/api/links"
)

// parser stores a variable's value. Its error continues the variable's name.
type parser func(value string) error

func into[T any](field *T, parse func(string) (T, error)) parser {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

func listOf[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(value string) (list []T, err error) {
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			parsed, err := parse(item)
			if err != nil {
				return nil, err
			}
			list = append(list, parsed)
		}
		return list, nil
	}
}

func either(no, yes string) func(string) (bool, error) {
	return func(value string) (bool, error) {
		if !strings.EqualFold(value, no) && !strings.EqualFold(value, yes) {
			return false, fmt.Errorf("must be %q or %q", no, yes)
		}
		return strings.EqualFold(value, yes), nil
	}
}

func parseDatabaseURL(value string) (string, error) {
	if _, err := pgxpool.ParseConfig(value); err != nil {
		return "", errors.New("must be a Postgres URL, such as postgres://user:password@host:5432/hamlet, and any file that it names must exist")
	}
	return value, nil
}

func parseNATSURL(value string) (string, error) {
	servers, err := listOf(func(server string) (string, error) {
		if u, err := url.Parse(server); err != nil || u.Host == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", errors.New("must be one or more NATS URLs, such as nats://host:4222")
		}
		return server, nil
	})(value)
	return strings.Join(servers, ","), err
}

func parseSecret(value string) (string, error) {
	const shortest = 16
	if len(value) < shortest || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("must be at least %d printable ASCII characters; `openssl rand -hex 32` makes one", shortest)
	}
	return value, nil
}

func parseSite(value string) (links.Site, error) {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		strings.Trim(u.Path, "/") != "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("must be an http or https URL with no path, such as https://hamlet.example.com")
	}
	return links.Site(u.Scheme + "://" + strings.ToLower(u.Host)), nil
}

// parseIssuer changes nothing, since an issuer must match its tokens exactly, to the last slash.
func parseIssuer(value string) (string, error) {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || u.RawQuery != "" || u.Fragment != "" || strings.Contains(u.Path, "/.well-known/") {
		return "", errors.New("must be the provider's issuer URL, without /.well-known/openid-configuration, such as https://id.example.com/realms/staff")
	}
	return value, nil
}

func parseEmbeddingURL(value string) (string, error) {
	if u, err := url.Parse(value); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", errors.New("must be the base URL of an OpenAI-compatible server, such as http://embeddings:8080/v1")
	}
	return value, nil
}

var domainNames = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true))

// parseDomain returns a domain as it is written in a stored address: in lower case, and in ASCII.
func parseDomain(value string) (string, error) {
	if value == "*" {
		return value, nil
	}
	domain, err := domainNames.ToASCII(strings.TrimSuffix(strings.TrimPrefix(value, "@"), "."))
	if err != nil {
		return "", errors.New("must be * or a comma-separated list of whole domains, such as example.com,eu.example.com")
	}
	return domain, nil
}

func verbatim(value string) (string, error) { return value, nil }

func parseAddress(value string) (string, error) {
	_, port, err := net.SplitHostPort(value)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", errors.New("must be host:port")
	}
	return value, nil
}

// parseTargets reads one address or a list of replicas. It allows the prefix that
// gRPC's users are used to, which says nothing here: every name is resolved by DNS.
func parseTargets(value string) (string, error) {
	addresses, err := listOf(parseAddress)(strings.TrimPrefix(value, "dns:///"))
	return strings.Join(addresses, ","), err
}

func parseRange(value string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(value); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(value)
	if err != nil {
		return prefix, errors.New("must be a comma-separated list of ranges, such as 10.0.0.0/8,fd00::/8")
	}
	return prefix.Masked(), nil
}

func parseLevel(value string) (level slog.Level, err error) {
	if level.UnmarshalText([]byte(value)) != nil {
		return level, errors.New(`must be "debug", "info", "warn" or "error"`)
	}
	return level, nil
}

func parseCount(value string) (int, error) {
	count, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return 0, errors.New("must be a whole number, in digits only")
	}
	return int(count), nil
}

func parseWait(value string) (time.Duration, error) {
	wait, err := time.ParseDuration(strings.ToLower(value))
	if err != nil || wait < 0 || wait > 7*24*time.Hour {
		return 0, errors.New("must be a comma-separated list of waits of up to 168h, each with its unit, such as 5s,5m,2h")
	}
	return wait, nil
}

func parseDelay(value string) (time.Duration, error) {
	delay, err := time.ParseDuration(strings.ToLower(value))
	if err != nil || delay < 0 || delay > 5*time.Minute {
		return 0, errors.New("must be a time of up to 5m, with its unit, such as 5s")
	}
	return delay, nil
}

func parseFile(value string) (string, error) {
	if _, err := os.ReadFile(value); err != nil {
		return "", errors.New("must be the path of a file that can be read")
	}
	return value, nil
}

func parseReplicas(value string) (int, error) {
	count, err := parseCount(value)
	if err != nil || count < 1 || count > 5 {
		return 0, errors.New("must be a number from 1 to 5")
	}
	return count, nil
}

// parseCollector only checks the URL, which OpenTelemetry reads for itself.
func parseCollector(value string) (named bool, err error) {
	if u, err := url.Parse(value); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return false, errors.New("must be an http or https URL, such as http://collector:4318")
	}
	return true, nil
}
