package network

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

// Directory caches the newest [List]. At most one fetch is in flight.
type Directory struct {
	access accessv1.AccessServiceClient
	newest atomic.Pointer[List]

	fetching *semaphore.Weighted
	// fetchesStarted numbers the fetches, and lastSuccess is the number of the last that succeeded.
	fetchesStarted atomic.Int64
	lastSuccess    int64
}

// NewDirectory returns a directory that has fetched nothing yet.
func NewDirectory(access accessv1.AccessServiceClient) *Directory {
	return &Directory{access: access, fetching: semaphore.NewWeighted(1)}
}

// Cached returns the last list that was fetched, however old.
func (d *Directory) Cached(ctx context.Context) (*List, error) {
	return d.get(ctx, func(*List) bool { return true })
}

// At returns a list at least as new as the given version.
func (d *Directory) At(ctx context.Context, version string) (*List, error) {
	return d.get(ctx, func(list *List) bool { return list.version == version })
}

// Fresh returns a list at least as new as this call.
func (d *Directory) Fresh(ctx context.Context) (*List, error) {
	return d.get(ctx, func(*List) bool { return false })
}

// get returns the same pointer for as long as the version stays the same.
func (d *Directory) get(ctx context.Context, freshEnough func(*List) bool) (*List, error) {
	arrival := d.fetchesStarted.Load()
	if list := d.newest.Load(); list != nil && freshEnough(list) {
		return list, nil
	}
	if err := d.fetching.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer d.fetching.Release(1)
	list := d.newest.Load()
	if list != nil && (freshEnough(list) || d.lastSuccess > arrival) {
		return list, nil
	}
	number := d.fetchesStarted.Add(1)
	fetched, err := d.access.GetNetwork(ctx, &accessv1.GetNetworkRequest{})
	if err != nil {
		return nil, err
	}
	d.lastSuccess = number
	if list == nil || list.version != fetched.GetVersion() {
		list = newList(fetched)
		d.newest.Store(list)
	}
	return list, nil
}
