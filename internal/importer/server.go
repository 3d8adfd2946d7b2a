package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

const (
	// Longer than any RPC's own deadline.
	callTimeout      = 2 * time.Minute
	maxResponseBytes = 16 << 20
)

// Server is a Hamlet installation, and a person's `api` key for it.
type Server struct{ URL, Key string }

// call makes one REST call, and retries while it is rate limited. The request is nil for a GET.
func (s Server) call(ctx context.Context, method, path string, request, response proto.Message) (err error) {
	var body []byte
	if request != nil {
		if body, err = (protojson.MarshalOptions{UseProtoNames: true}).Marshal(request); err != nil {
			return fmt.Errorf("encode the request: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	res, err := s.Open(ctx, method, path, body)
	for apierr.Is(err, apierr.RateLimited) && ctx.Err() == nil {
		time.Sleep(time.Second)
		res, err = s.Open(ctx, method, path, body)
	}
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(res.Body, maxResponseBytes)); err != nil {
		return fmt.Errorf("read the answer from %s: %w", res.Request.URL, err)
	}
	if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(body, response) != nil {
		return notHamlet(res)
	}
	return nil
}

// Open makes a request, and returns its response if that is a success. A refusal comes back as an [apierr.Error].
func (s Server) Open(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(s.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+s.Key)
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from Hamlet: %w", err)
	}
	if res.StatusCode == http.StatusOK {
		return res, nil
	}
	defer res.Body.Close()
	var refusal struct {
		Error struct{ Code, Message string }
	}
	if json.NewDecoder(io.LimitReader(res.Body, maxResponseBytes)).Decode(&refusal) != nil || refusal.Error.Code == "" {
		return nil, notHamlet(res)
	}
	failure := apierr.New(apierr.Code(refusal.Error.Code), "%s", refusal.Error.Message)
	return nil, fmt.Errorf("%w (request %s)", failure, res.Header.Get("X-Request-Id"))
}

func notHamlet(res *http.Response) error {
	return fmt.Errorf("%s answered %s, and not as Hamlet does", res.Request.URL, res.Status)
}
