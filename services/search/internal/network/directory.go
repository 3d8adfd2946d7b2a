package network

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

// Directory keeps the newest [List], and fetches one at a time.
type Directory struct {
	access accessv1.AccessServiceClient
	newest atomic.Pointer[List]

	fetching *semaphore.Weighted
	// begun numbers the fetches, and kept is the number of the last that succeeded.
	begun atomic.Int64
	kept  int64
}

// NewDirectory returns a directory that has fetched nothing yet.
func NewDirectory(access accessv1.AccessServiceClient) *Directory {
	return &Directory{access: access, fetching: semaphore.NewWeighted(1)}
}

// Known returns the last list that was fetched, however old.
func (d *Directory) Known(ctx context.Context) (*List, error) {
	return d.get(ctx, func(*List) bool { return true })
}

// At returns a list at least as new as a version that a caller came with.
func (d *Directory) At(ctx context.Context, version string) (*List, error) {
	return d.get(ctx, func(list *List) bool { return list.version == version })
}

// Fresh returns a list at least as new as this call.
func (d *Directory) Fresh(ctx context.Context) (*List, error) {
	return d.get(ctx, func(*List) bool { return false })
}

// get returns the same pointer for as long as the version stays the same.
func (d *Directory) get(ctx context.Context, suffices func(*List) bool) (*List, error) {
	arrival := d.begun.Load()
	if list := d.newest.Load(); list != nil && suffices(list) {
		return list, nil
	}
	if err := d.fetching.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer d.fetching.Release(1)
	list := d.newest.Load()
	if list != nil && (suffices(list) || d.kept > arrival) {
		return list, nil
	}
	number := d.begun.Add(1)
	fetched, err := d.access.GetNetwork(ctx, &accessv1.GetNetworkRequest{})
	if err != nil {
		return nil, err
	}
	if d.kept = number; list == nil || list.version != fetched.GetVersion() {
		list = newList(fetched)
		d.newest.Store(list)
	}
	return list, nil
}
