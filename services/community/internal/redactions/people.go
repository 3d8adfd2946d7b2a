package redactions

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const anonymousName = "Former member"

func (s *Service) EraseUser(ctx context.Context, req *communityv1.EraseUserRequest) (*emptypb.Empty, error) {
	caller := authz.CallerFrom(ctx)
	id := req.GetId()
	isSelf := id == caller.GetActorId()
	if !isSelf && !caller.GetOperator() {
		return nil, apierr.New(apierr.Forbidden, "Only its holder or an operator may erase an account.")
	}
	if isSelf { // The records of the erasure itself must not have the name.
		caller = authz.Caller{Caller: proto.CloneOf(caller.Caller)}
		caller.Label = anonymousName
		ctx = authz.WithCaller(ctx, caller)
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		operators, err := tx.LockOperators(ctx)
		if err != nil {
			return err
		}
		if slices.Equal(operators, []string{id}) {
			return apierr.New(apierr.Conflict, "This is the last operator. Make someone else an operator first.")
		}
		account, err := tx.LockUser(ctx, id)
		if err != nil {
			return database.OrMissing(err, "user")
		}
		if account.ErasedAt != nil {
			return tx.Unchanged()
		}
		if isSelf {
			if err := tx.RevokeKey(ctx, id, caller.GetKeyId()); err != nil {
				return database.OrMissing(err, "key")
			}
		}
		tx.Audit(ctx, "user.erased", id, nil)
		for _, step := range []func(context.Context, *write.Tx, db.User) error{s.leaveCommunities, eraseAccount, eraseMessages} {
			if err := step(ctx, tx, account); err != nil {
				return err
			}
		}
		if err := anonymiseAuditLog(ctx, tx, id); err != nil {
			return err
		}
		redactionID := events.NewID()
		return tx.InsertRedaction(ctx, db.InsertRedactionParams{ID: redactionID, PersonID: &id, EventID: startPass(ctx, tx, redactionID)})
	})
}

// leaveCommunities only checks and announces it. eraseAccount deletes the memberships.
func (s *Service) leaveCommunities(ctx context.Context, tx *write.Tx, account db.User) error {
	communities, err := tx.LockCommunitiesOfMember(ctx, account.ID)
	if err != nil {
		return err
	}
	for _, community := range communities {
		if authz.ParseRole(community.Role) == authz.Owner {
			another, err := tx.HasOtherActiveOwner(ctx, community.ID, account.ID)
			if err != nil {
				return err
			}
			if !another {
				return apierr.New(apierr.Conflict,
					"This is the last owner of %q. Make someone else an owner first, or delete it.", community.Slug)
			}
		}
		member := &eventsv1.Subject{Id: account.ID, Title: anonymousName, Url: s.Site.Profile(community.Slug, account.ID)}
		tx.Announce(authz.WithCaller(ctx, tx.Caller.In(community.ID, community.Slug)), eventtype.MemberLeft, member, nil)
	}
	return nil
}

func eraseAccount(ctx context.Context, tx *write.Tx, account db.User) error {
	if err := tx.AnonymiseAgents(ctx, account.ID); err != nil {
		return err
	}
	if err := users.Rename(ctx, tx, account.ID, anonymousName); err != nil {
		return err
	}
	if err := users.SetStatus(ctx, tx, db.SetUserStatusParams{ID: account.ID, Deactivated: true}); err != nil {
		return err
	}
	if err := tx.EraseAccount(ctx, account.ID, account.Email); err != nil {
		return err
	}
	return tx.KeepBansOfAddress(ctx, account.Email, account.ID)
}

func eraseMessages(ctx context.Context, tx *write.Tx, account db.User) error {
	conversations, err := tx.EraseMessagesOfPerson(ctx, account.ID)
	if err != nil {
		return err
	}
	return tx.DeleteEmptyConversations(ctx, conversations)
}

func anonymiseAuditLog(ctx context.Context, tx *write.Tx, userID string) error {
	if err := tx.AllowRedactingTheAuditLog(ctx); err != nil {
		return err
	}
	return tx.AnonymiseAuditEntries(ctx, userID)
}
