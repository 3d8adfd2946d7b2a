package members

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) GetUserContext(ctx context.Context, req *communityv1.GetUserContextRequest) (*communityv1.UserContext, error) {
	caller := authz.CallerFrom(ctx)
	community := caller.CommunityID()
	user := req.GetUserId()
	visible := caller.CategoryIDs()
	row, err := s.DB.GetProfile(ctx, community, user)
	if err != nil {
		return nil, database.OrMissing(err, "user")
	}
	groups, err := s.DB.ListGroupsOfActor(ctx, community, user)
	if err != nil {
		return nil, err
	}
	counts, err := s.DB.CountContributions(ctx, db.CountContributionsParams{CommunityID: community, AuthorID: user, CategoryIDs: visible})
	if err != nil {
		return nil, err
	}
	// An anonymous caller must not be able to look up the name of someone who has nothing to do with this community.
	if caller.IsAnonymous() && row.Actor.CommunityID == nil && row.MemberRole == nil && counts.Topics+counts.Replies == 0 {
		return nil, apierr.Missing("user")
	}
	recent, err := s.DB.ListRecentTopicsOfAuthor(ctx, db.ListRecentTopicsOfAuthorParams{
		CommunityID: community,
		AuthorID:    user,
		CategoryIDs: visible,
	})
	if err != nil {
		return nil, err
	}

	profile := &communityv1.UserContext{
		User: &communityv1.UserContext_User{
			Id:        user,
			Name:      row.Actor.Name,
			Kind:      row.Actor.Kind,
			AvatarUrl: nullable.String(row.AvatarURL),
			Handle:    row.Handle,
			OwnerId:   row.Actor.OwnerID,
			OwnerName: row.Actor.OwnerName,
		},
		Role:     nullable.String(cmp.Or(row.MemberRole, row.AgentRole)),
		JoinedAt: nullable.Timestamp(row.JoinedAt),
		Banned:   row.Banned,
		Activity: &communityv1.UserContext_Activity{
			TopicsCreated:     counts.Topics,
			RepliesPosted:     counts.Replies,
			SolutionsAuthored: counts.Solutions,
			LastSeenAt:        nullable.Timestamp(cmp.Or(row.LastSeenAt, row.AgentSeenAt)),
		},
	}
	if row.AgentRole != nil {
		profile.JoinedAt = timestamppb.New(row.Actor.CreatedAt)
	}
	if row.MemberRole != nil && maySeeEmail(caller, user) {
		profile.User.Email = nullable.String(nullable.IfSet(*row.Email))
	}
	if !caller.AtLeast(authz.Member) {
		groups = nil
		profile.Activity.LastSeenAt = nil
	}
	for _, group := range groups {
		profile.Groups = append(profile.Groups, &communityv1.UserContext_Group{Slug: group.Slug, Name: group.Name})
	}
	for _, topic := range recent {
		profile.RecentTopics = append(profile.RecentTopics, &communityv1.UserContext_RecentTopic{
			Id:        topic.ID,
			Title:     topic.Title,
			Url:       s.Site.Topic(caller.CommunitySlug(), topic.Slug),
			CreatedAt: timestamppb.New(topic.CreatedAt),
		})
	}
	return profile, nil
}
