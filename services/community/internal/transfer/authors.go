package transfer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (b *batch) createAuthor(author *communityv1.AuthorRecord) string {
	id := events.NewID()
	b.newAuthors = append(b.newAuthors, db.CopyActorsParams{
		ID: id, Kind: "imported", CommunityID: new(b.communityID), Name: author.GetName(),
	})
	if author.GetEmailHash() != "" {
		b.addresses[id] = author.GetEmailHash()
	}
	return id
}

// syncAuthor takes an address that an earlier import lacked.
func (b *batch) syncAuthor(own key, record *communityv1.Record) status {
	if record.GetAuthor().GetEmailHash() == "" {
		return unchanged
	}
	id := b.imported[own].id
	b.addresses[id] = record.GetAuthor().GetEmailHash()
	b.saveRevision(own, id, record)
	return updated
}

func (b *batch) storeAddresses(ctx context.Context) error {
	var authors []string // If they have been claimed, so is what this batch adds.
	for k, author := range b.imported {
		if k.kind == authorKind && author.id != "" {
			authors = append(authors, author.id)
		}
	}
	if err := b.tx.HandOverAgain(ctx, authors); err != nil || len(b.addresses) == 0 {
		return err
	}
	ids := slices.Collect(maps.Keys(b.addresses))
	hashes := make([]string, len(ids))
	for i, id := range ids {
		hashes[i] = b.addresses[id]
	}
	if err := b.tx.PutAuthorAddresses(ctx, hashes, ids); err != nil {
		return err
	}
	return b.tx.ClaimAuthorsForMembers(ctx, b.communityID)
}

// HandOver gives members the posts of the imported authors whose addresses they have proved. Any number of replicas may run it.
func (s *Service) HandOver(ctx context.Context) error {
	claims, err := db.New(s.writer.Pool).ListClaims(ctx)
	failures := []error{err}
	for _, claim := range claims {
		failures = append(failures, s.handOver(authz.WithCaller(ctx, authz.Caller{}.In(claim.CommunityID, claim.CommunitySlug)), claim))
	}
	return errors.Join(failures...)
}

func (s *Service) handOver(ctx context.Context, claim db.ListClaimsRow) error {
	return s.writer.Do(ctx, func(tx *write.Tx) error {
		claimed, err := tx.HandOverPosts(ctx, db.HandOverPostsParams{
			CommunityID: claim.CommunityID, AuthorID: claim.AuthorID, UserID: claim.UserID, Version: tx.Version(),
		})
		if err != nil || claimed == 0 {
			return errors.Join(err, tx.Unchanged())
		}
		tx.Announce(ctx, eventtype.AuthorClaimed, &eventsv1.Subject{Id: claim.UserID}, write.Details{"author_id": claim.AuthorID})
		return nil
	})
}
