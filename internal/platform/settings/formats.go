package settings

import (
	"errors"
	"fmt"
	"net"
	"net/mail"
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
)

// format validates a value and returns its normal form. Its error is printed after the variable's name: "must be …".
type format func(value string) (string, error)

// formats are the values of the tag `format`.
var formats = map[string]format{
	"":          func(value string) (string, error) { return value, nil },
	"address":   address,
	"addresses": addresses,
	"count":     count,
	"delay":     durationUpTo(5 * time.Minute),
	"domains":   listOf(domain),
	"file":      readableFile,
	"hosts":     listOf(hostName),
	"sites":     listOf(siteURL),
	"issuer":    issuerURL,
	"hour":      hour,
	"mailbox":   mailbox,
	"smtp":      smtpURL,
	"nats":      listOf(natsURL),
	"postgres":  postgresURL,
	"ranges":    listOf(ipRange),
	"secret":    secret,
	"share":     share,
	"site":      siteURL,
	"url":       httpURL,
	"waits":     listOf(durationUpTo(7 * 24 * time.Hour)),
}

func splitList(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func share(value string) (string, error) {
	if number, err := strconv.ParseFloat(value, 64); err == nil && number >= 0 && number <= 1 {
		return value, nil
	}
	return "", errors.New("must be a number from 0 to 1")
}

func listOf(item format) format {
	return func(value string) (_ string, err error) {
		items := splitList(value)
		for i := range items {
			if items[i], err = item(items[i]); err != nil {
				return "", err
			}
		}
		return strings.Join(items, ","), nil
	}
}

func postgresURL(value string) (string, error) {
	if _, err := pgxpool.ParseConfig(value); err != nil {
		return "", errors.New("must be a Postgres URL, such as postgres://user:password@host:5432/hamlet, " +
			"and any file that it names must exist")
	}
	return value, nil
}

func natsURL(value string) (string, error) {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
		return "", errors.New("must be one or more NATS URLs, such as nats://host:4222")
	}
	return value, nil
}

func smtpURL(value string) (string, error) {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" ||
		strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", errors.New("must be like smtp://user:password@host:587 or smtps://host, with the password percent-encoded")
	}
	return value, nil
}

func mailbox(value string) (string, error) {
	if _, err := mail.ParseAddress(value); err != nil {
		return "", errors.New("must be one address, such as hamlet@example.com or Hamlet <hamlet@example.com>")
	}
	return value, nil
}

func hour(value string) (string, error) {
	if parsed, err := strconv.ParseUint(value, 10, 8); err != nil || parsed > 23 {
		return "", errors.New("must be an hour from 0 to 23")
	}
	return value, nil
}

func secret(value string) (string, error) {
	const minLength = 16
	if len(value) < minLength || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("must be at least %d printable ASCII characters; `openssl rand -hex 32` makes one", minLength)
	}
	return value, nil
}

func parseHTTP(value string) (_ *url.URL, ok bool) {
	u, err := url.Parse(value)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func hasOnlyHostAndPath(u *url.URL) bool {
	return u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

func httpURL(value string) (string, error) {
	if _, ok := parseHTTP(value); !ok {
		return "", errors.New("must be an http or https URL")
	}
	return value, nil
}

func siteURL(value string) (string, error) {
	u, ok := parseHTTP(value)
	if !ok || !hasOnlyHostAndPath(u) || strings.Trim(u.Path, "/") != "" {
		return "", errors.New("must be an http or https URL with no path, such as https://hamlet.example.com")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}

// issuerURL does not normalise, since an issuer must match its tokens exactly, including a trailing slash.
func issuerURL(value string) (string, error) {
	u, ok := parseHTTP(value)
	if !ok || !hasOnlyHostAndPath(u) || strings.Contains(u.Path, "/.well-known/") {
		return "", errors.New("must be the provider's issuer URL, without /.well-known/openid-configuration, " +
			"such as https://id.example.com/realms/staff")
	}
	return value, nil
}

var domainNames = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true))

// domain normalises a domain to match stored email addresses: lower case ASCII.
func domain(value string) (string, error) {
	if value == "*" {
		return value, nil
	}
	name, err := domainNames.ToASCII(strings.TrimSuffix(strings.TrimPrefix(value, "@"), "."))
	if err != nil {
		return "", errors.New("must be * or a comma-separated list of whole domains, such as example.com,eu.example.com")
	}
	return name, nil
}

// hostName drops a port, since only names are compared.
func hostName(value string) (string, error) {
	host := (&url.URL{Host: value}).Hostname()
	name, err := domainNames.ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || strings.Contains(value, "/") {
		return "", errors.New("must be a comma-separated list of host names, such as hamlet-gateway.hamlet.svc")
	}
	return name, nil
}

func address(value string) (string, error) {
	_, port, err := net.SplitHostPort(value)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("must be host:port")
	}
	return value, nil
}

// addresses accepts and drops gRPC's customary "dns:///" prefix, since every name is resolved by DNS.
func addresses(value string) (string, error) {
	return listOf(address)(strings.TrimPrefix(value, "dns:///"))
}

func ipRange(value string) (string, error) {
	if single, err := netip.ParseAddr(value); err == nil {
		return netip.PrefixFrom(single, single.BitLen()).String(), nil
	}
	prefix, err := netip.ParsePrefix(value)
	if err != nil {
		return "", errors.New("must be a comma-separated list of ranges, such as 10.0.0.0/8,fd00::/8")
	}
	return prefix.Masked().String(), nil
}

func count(value string) (string, error) {
	if _, err := strconv.ParseUint(value, 10, 31); err != nil {
		return "", errors.New("must be a whole number, in digits only")
	}
	return value, nil
}

func durationUpTo(limit time.Duration) format {
	return func(value string) (string, error) {
		duration, err := time.ParseDuration(strings.ToLower(value))
		if err != nil || duration < 0 || duration > limit {
			return "", fmt.Errorf("must have times of up to %s, each with its unit, such as 5s", limit)
		}
		return duration.String(), nil
	}
}

func readableFile(value string) (string, error) {
	if _, err := os.ReadFile(value); err != nil {
		return "", errors.New("must be the path of a file that can be read")
	}
	return value, nil
}
