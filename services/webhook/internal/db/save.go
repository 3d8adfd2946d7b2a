package db

import "context"

// Save stores an endpoint that the transaction has locked and changed.
func (q *Queries) Save(ctx context.Context, e Endpoint) error {
	return q.SaveEndpoint(ctx, SaveEndpointParams{
		CommunityID: e.CommunityID, ID: e.ID, URL: e.URL, Description: e.Description, Events: e.Events, Categories: e.Categories,
		Format: e.Format, Status: e.Status, DisabledReason: e.DisabledReason, FailingSince: e.FailingSince, NotBefore: e.NotBefore,
	})
}
