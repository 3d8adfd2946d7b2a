// Package communities implements CommunityService: communities and their categories.
package communities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements CommunityService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
	// OpenCreation lets anyone with an account create a community, and not only operators.
	OpenCreation bool
}

var defaultCategories = []*communityv1.CreateCategoryRequest{
	{Slug: "general", Name: "General", Description: "Questions and discussion that fit nowhere else."},
	{Slug: "support", Name: "Support", Description: "Help with something that does not work."},
}

func (s *Service) CreateCommunity(ctx context.Context, req *communityv1.CreateCommunityRequest) (*communityv1.Community, error) {
	creator := authz.CallerFrom(ctx)
	if !s.mayCreate(creator) {
		return nil, apierr.New(apierr.Forbidden, "Only an operator of this installation may create a community.")
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Community, error) {
		community, err := tx.InsertCommunity(ctx, db.InsertCommunityParams{
			ID:              events.NewID(),
			Slug:            req.GetSlug(),
			Name:            cmp.Or(req.GetName(), req.GetSlug()),
			Description:     req.GetDescription(),
			Visibility:      cmp.Or(req.GetVisibility(), "private"),
			Network:         cmp.Or(req.GetNetwork(), "closed"),
			AutoJoin:        req.GetAutoJoin(),
			Language:        cmp.Or(req.GetLanguage(), "english"),
			PersonalAgents:  cmp.Or(req.GetPersonalAgents(), "self_approved"),
			RecordQuestions: req.RecordQuestions == nil || req.GetRecordQuestions(),
			Secrets:         cmp.Or(req.GetSecrets(), "hold"),
		})
		if database.Violates(err, "communities_slug_key") {
			return nil, apierr.New(apierr.Conflict, "The slug %q is taken. Choose another.", req.GetSlug())
		}
		if err != nil {
			return nil, err
		}
		if err := tx.InsertContentVersion(ctx, community.ID); err != nil {
			return nil, err
		}

		ctx := authz.WithCaller(ctx, creator.In(community.ID, community.Slug))
		tx.Publishes(community.Name, community.Description)
		tx.Audit(ctx, "community.created", community.ID, write.Details{"visibility": community.Visibility, "network": community.Network})
		for _, category := range defaultCategories {
			if _, err := createCategory(ctx, tx, category); err != nil {
				return nil, err
			}
		}
		return s.show(community, authz.Owner), tx.Admit(ctx, creator.GetActorId(), creator.GetLabel(), authz.Owner)
	})
}

func (s *Service) mayCreate(caller authz.Caller) bool {
	return caller.GetOperator() || s.OpenCreation && !caller.IsAnonymous()
}

func (s *Service) ListCommunities(
	ctx context.Context, req *communityv1.ListCommunitiesRequest,
) (*communityv1.ListCommunitiesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	rows, err := s.DB.ListCommunities(ctx, db.ListCommunitiesParams{
		UserID: nullable.IfSet(caller.GetActorId()), After: page.After.Text, RowLimit: page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListCommunitiesRow) (*communityv1.Community, paging.Key) {
		role := authz.ParseRole(nullable.OrZero(row.Role))
		switch {
		case row.Banned || caller.IsAnonymous():
			role = apiv1.Role_ROLE_ANYONE
		case row.Community.AutoJoin:
			role = max(role, authz.Member)
		}
		return s.show(row.Community, role), paging.Key{Text: row.Community.Slug}
	})
	return &communityv1.ListCommunitiesResponse{Communities: list, NextCursor: next, MayCreate: s.mayCreate(caller)}, err
}

func (s *Service) GetCommunity(ctx context.Context, _ *communityv1.GetCommunityRequest) (*communityv1.Community, error) {
	caller := authz.CallerFrom(ctx)
	community, err := s.DB.GetCommunity(ctx, caller.CommunityID())
	if err != nil {
		return nil, database.OrMissing(err, "community")
	}
	shown := s.show(community, caller.GetRole())
	shown.OwnsAgents = caller.GetOwnsAgents()
	if !caller.GetBanned() {
		return shown, nil
	}
	row, err := s.DB.GetBan(ctx, community.ID, caller.GetActorId())
	if errors.Is(err, pgx.ErrNoRows) { // The ban has just ended.
		return shown, nil
	}
	shown.Ban = &communityv1.Community_Ban{Reason: row.CurrentBan.Reason, Until: nullable.Timestamp(row.CurrentBan.Until)}
	return shown, err
}

func (s *Service) UpdateCommunity(ctx context.Context, req *communityv1.UpdateCommunityRequest) (*communityv1.Community, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Community, error) {
		c, err := tx.GetCommunity(ctx, tx.Caller.CommunityID())
		if err != nil {
			return nil, err
		}
		if req.Slug != nil && req.GetSlug() != c.Slug {
			return nil, apierr.Invalid("slug", "never changes, since links hold it; change the name instead")
		}
		if err := etag.Check(req.GetVersion(), communityVersion(c)); err != nil {
			return nil, err
		}
		changes := write.Details{}
		write.Set(changes, "name", &c.Name, req.Name)
		write.SetText(changes, "description", &c.Description, req.Description)
		write.Set(changes, "visibility", &c.Visibility, req.Visibility)
		write.Set(changes, "network", &c.Network, req.Network)
		write.Set(changes, "auto_join", &c.AutoJoin, req.AutoJoin)
		write.Set(changes, "language", &c.Language, req.Language)
		write.Set(changes, "personal_agents", &c.PersonalAgents, req.PersonalAgents)
		write.Set(changes, "record_questions", &c.RecordQuestions, req.RecordQuestions)
		write.Set(changes, "secrets", &c.Secrets, req.Secrets)
		if len(changes) == 0 {
			return s.show(c, tx.Caller.GetRole()), tx.Unchanged()
		}
		tx.Publishes(c.Name, c.Description)
		tx.Audit(ctx, "community.updated", c.ID, changes)
		return s.show(c, tx.Caller.GetRole()), tx.UpdateCommunity(ctx, db.UpdateCommunityParams{
			ID:              c.ID,
			Name:            c.Name,
			Description:     c.Description,
			Visibility:      c.Visibility,
			Network:         c.Network,
			AutoJoin:        c.AutoJoin,
			Language:        c.Language,
			PersonalAgents:  c.PersonalAgents,
			RecordQuestions: c.RecordQuestions,
			Secrets:         c.Secrets,
		})
	})
}

// DeleteCommunity leaves one audit entry, in the installation's log. Its event tells the other services to delete their data.
func (s *Service) DeleteCommunity(ctx context.Context, _ *communityv1.DeleteCommunityRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		id := tx.Caller.CommunityID()
		outside := authz.WithCaller(ctx, tx.Caller.In("", ""))
		tx.Announce(outside, eventtype.CommunityDeleted, &eventsv1.Subject{Id: id}, write.Details{"slug": tx.Caller.CommunitySlug()})
		// The cascade may reach an author before their posts.
		if _, err := tx.Conn.Exec(ctx, "SET CONSTRAINTS ALL DEFERRED"); err != nil {
			return fmt.Errorf("defer constraints: %w", err)
		}
		if err := tx.DeleteCommunity(ctx, id); err != nil {
			return err
		}
		return tx.DeleteAuditEntries(ctx, id)
	})
}

func (s *Service) show(community db.Community, role apiv1.Role) *communityv1.Community {
	shown := &communityv1.Community{
		Id:              community.ID,
		Slug:            community.Slug,
		Name:            community.Name,
		Description:     community.Description,
		Visibility:      community.Visibility,
		Network:         community.Network,
		AutoJoin:        community.AutoJoin,
		Language:        community.Language,
		PersonalAgents:  community.PersonalAgents,
		RecordQuestions: community.RecordQuestions,
		Secrets:         community.Secrets,
		Url:             s.Site.Community(community.Slug),
		CreatedAt:       timestamppb.New(community.CreatedAt),
		Version:         communityVersion(community),
	}
	if role >= authz.Member {
		shown.Role = wrapperspb.String(authz.RoleName(role))
	}
	return shown
}

func communityVersion(c db.Community) string {
	return etag.Of(
		c.ID, c.Name, c.Description, c.Visibility, c.Network, strconv.FormatBool(c.AutoJoin), c.Language, c.PersonalAgents,
		strconv.FormatBool(c.RecordQuestions), c.Secrets,
	)
}
