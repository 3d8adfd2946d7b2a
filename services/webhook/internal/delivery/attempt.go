package delivery

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/egress"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

const maxResponseBytes = 1 << 10

var errNoSecret = errors.New("the secret cannot be decrypted, because HAMLET_WEBHOOK_ENCRYPTION_KEY has changed; rotate the secret")

// attempt is the result of one HTTP request. A receiver's failure is recorded here, and is not returned as an error.
type attempt struct {
	started    time.Time
	took       time.Duration
	status     int // 0 if there was no response
	response   string
	retryAfter time.Duration
	problem    string // why there was no response
	withheld   bool   // nothing was sent, because the endpoint is not allowed to see the event
}

func (a attempt) succeeded() bool { return a.status/100 == 2 }

func (a attempt) overloaded() bool {
	switch a.status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}

func (d *Dispatcher) attempt(ctx context.Context, delivery db.ClaimRow) attempt {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	a := attempt{started: time.Now()}
	if err := d.post(ctx, delivery, &a); err != nil {
		a.problem = describeError(err)
	}
	a.took = time.Since(a.started)
	return a
}

func (d *Dispatcher) post(ctx context.Context, delivery db.ClaimRow, a *attempt) (err error) {
	delivery.Body, err = Format(delivery.Format, delivery.Body)
	if err != nil {
		return err
	}
	signatures, err := d.sign(delivery, a.started)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, delivery.URL, bytes.NewReader(delivery.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Hamlet-Webhooks")
	request.Header.Set(origin.RequestIDHeader, delivery.RequestID)
	request.Header.Set(standardwebhooks.HeaderWebhookID, delivery.EventID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(a.started.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signatures)
	response, err := d.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// Only the status decides success, so an error in reading the body is ignored.
	start, _ := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	a.status = response.StatusCode
	a.retryAfter = parseRetryAfter(response.Header.Get("Retry-After"), time.Now())
	a.response = strings.ReplaceAll(strings.ToValidUTF8(string(start), "\uFFFD"), "\x00", "\uFFFD")
	return nil
}

// sign returns one signature for each unexpired secret that can be decrypted.
func (d *Dispatcher) sign(delivery db.ClaimRow, now time.Time) (string, error) {
	var signatures []string
	for _, sealed := range delivery.Secrets {
		secret, err := d.Box.Open(delivery.EndpointID, sealed)
		if err != nil {
			continue
		}
		signer, err := standardwebhooks.NewWebhookRaw(secret)
		if err != nil {
			return "", err
		}
		signature, err := signer.Sign(delivery.EventID, now, delivery.Body)
		if err != nil {
			return "", err
		}
		signatures = append(signatures, signature)
	}
	if len(signatures) == 0 {
		return "", errNoSecret
	}
	return strings.Join(signatures, " "), nil
}

// describeError returns a message that is safe for a community's admin. Go's own errors would reveal the operator's addresses and
// resolver.
func describeError(err error) string {
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the certificate was refused: " + strconv.Quote(certificate.Err.Error())
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, errNoSecret):
		return errNoSecret.Error()
	case errors.Is(err, egress.ErrNotPublic):
		return "the URL " + egress.WebhookNotPublic
	case unresolved:
		return "the host name did not resolve"
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("there was no response within %s", attemptTimeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "the URL says https, and the receiver speaks plain http"
	default:
		return "the connection failed before there was an HTTP response"
	}
}
