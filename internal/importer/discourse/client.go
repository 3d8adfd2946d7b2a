package discourse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	callTimeout      = time.Minute
	maxResponseBytes = 16 << 20
	// A site that fails is tried this often, and one that asks for patience ten times as often.
	maxAttempts = 5
	maxPause    = 5 * time.Minute
)

// client calls one site, and sends its key nowhere else.
type client struct {
	site          *url.URL
	key, username string
}

// statusError is a site's refusal.
type statusError struct{ code int }

func (e statusError) Error() string {
	return fmt.Sprintf("the site answered %d %s", e.code, http.StatusText(e.code))
}

func isRefusal(err error) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status.code < http.StatusInternalServerError && status.code != http.StatusTooManyRequests
}

func (c client) isOwn(u *url.URL) bool { return u.Scheme == c.site.Scheme && u.Host == c.site.Host }

// RoundTrip adds the key to each request for the site itself. Go would pass it on with a redirect to any host.
func (c client) RoundTrip(request *http.Request) (*http.Response, error) {
	if c.key != "" && c.isOwn(request.URL) {
		request = request.Clone(request.Context())
		request.Header.Set("Api-Key", c.key)
		request.Header.Set("Api-Username", c.username)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// get takes a path below the site, and retries while the site fails or limits it.
func (c client) get(ctx context.Context, path string) ([]byte, error) {
	pause := 250 * time.Millisecond
	for attempt := 1; ; attempt++ {
		body, asked, err := c.try(ctx, path)
		if err == nil || isRefusal(err) || attempt >= maxAttempts && asked == 0 || attempt >= 10*maxAttempts {
			return body, err
		}
		if asked == 0 {
			asked, pause = pause, 2*pause
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(asked, maxPause)):
		}
	}
}

// try also returns how long the site asks to be left alone.
func (c client) try(ctx context.Context, path string) ([]byte, time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.site.String()+path, http.NoBody)
	if err != nil {
		return nil, 0, err
	}
	response, err := (&http.Client{Transport: c, Timeout: callTimeout}).Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var pause time.Duration
		if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
			pause = time.Duration(max(seconds, 0))*time.Second + 10*time.Millisecond
		} else if response.StatusCode == http.StatusTooManyRequests {
			pause = 10 * time.Second
		}
		return nil, pause, statusError{response.StatusCode}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if len(body) > maxResponseBytes {
		return nil, 0, statusError{http.StatusRequestEntityTooLarge}
	}
	return body, 0, err
}

var errNotDiscourse = errors.New("the answer is not Discourse's JSON")

func fetch[Answer categoryList | categoryDetails | topicList | postList | topic | emails](
	ctx context.Context, c client, path string,
) (answer Answer, err error) {
	body, err := c.get(ctx, path)
	if err == nil {
		if err = json.Unmarshal(body, &answer); err != nil {
			err = fmt.Errorf("%w (%w)", errNotDiscourse, err)
		}
	}
	if err != nil {
		return answer, fmt.Errorf("%.60s: %w", path, err)
	}
	return answer, nil
}
