// Package replicas keeps track of the addresses behind a component's name. HTTP/2 connections are
// long-lived, so a client that resolved the name only once would never find a new replica.
package replicas

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hamlet/hamlet/internal/platform/wake"
)

const (
	interval = 3 * time.Second
	// After a failure, the next lookup comes this soon.
	minInterval   = 250 * time.Millisecond
	lookupTimeout = 5 * time.Second
)

// Replica is one address of a component.
type Replica struct {
	// Host is the name that its certificate must have.
	Host    string
	Address string
}

// Lookup is [net.Resolver.LookupHost]. If it is nil, the system's is used.
type Lookup func(ctx context.Context, host string) ([]string, error)

// Watcher looks names up until it is closed.
type Watcher struct {
	hurry   wake.Signal
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Watch resolves a comma-separated list of host:port. It calls update with the replicas whenever
// they change, or with an error while it has found none. A name that stops resolving keeps its last replicas.
func Watch(list string, lookup Lookup, update func([]Replica, error)) *Watcher {
	if lookup == nil {
		lookup = net.DefaultResolver.LookupHost
	}
	ctx, stop := context.WithCancel(context.Background())
	w := &Watcher{hurry: wake.New(), stop: stop}
	w.running.Go(func() {
		names := strings.Split(list, ",")
		known := make([][]Replica, len(names))
		var reported []Replica
		for ok := true; ok; ok = w.wait(ctx) {
			var failures error
			for i, name := range names {
				found, err := resolve(ctx, lookup, name)
				if err != nil {
					failures = errors.Join(failures, err)
					continue
				}
				known[i] = found
			}
			current := slices.Concat(known...)
			if len(current) == 0 {
				update(nil, failures)
				w.Refresh()
			} else if !slices.Equal(current, reported) {
				reported = current
				update(current, nil)
			}
		}
	})
	return w
}

func resolve(ctx context.Context, lookup Lookup, name string) (found []Replica, err error) {
	host, port, err := net.SplitHostPort(name)
	if err != nil {
		return nil, err
	}
	if host == "" {
		host = "localhost"
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addresses, err := lookup(ctx, host)
	slices.Sort(addresses)
	for _, address := range addresses {
		found = append(found, Replica{Host: host, Address: net.JoinHostPort(address, port)})
	}
	return found, err
}

func (w *Watcher) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(minInterval):
	}
	select {
	case <-ctx.Done():
		return false
	case <-w.hurry:
	case <-time.After(interval - minInterval):
	}
	return true
}

// Refresh requests an early lookup, for example after a replica has failed.
func (w *Watcher) Refresh() { w.hurry.Send() }

// Close returns once update will not be called again.
func (w *Watcher) Close() {
	w.stop()
	w.running.Wait()
}
