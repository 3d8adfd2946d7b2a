package audit

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// addNames fills in the current names of the entries' targets, and of the ids in their details.
func (s *Service) addNames(ctx context.Context, communityID *string, entries []*communityv1.AuditEntry) error {
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.GetTargetId())
		for _, value := range entry.GetDetails() {
			if id, err := uuid.Parse(value); err == nil {
				ids = append(ids, id.String())
			}
		}
	}
	rows, err := db.New(s.Pool).NameAuditTargets(ctx, communityID, ids)
	if err != nil {
		return err
	}
	byID := map[string]db.NameAuditTargetsRow{}
	for _, row := range rows {
		byID[row.ID] = row
	}
	community := authz.CallerFrom(ctx).CommunitySlug()
	for _, entry := range entries {
		if target, found := byID[entry.GetTargetId()]; found {
			entry.TargetName = wrapperspb.String(target.Name)
			entry.TargetUrl = nullable.String(nullable.IfSet(s.targetURL(community, target)))
		}
		entry.Names = map[string]string{}
		for _, value := range entry.GetDetails() {
			if named, found := byID[value]; found {
				entry.Names[value] = named.Name
			}
		}
	}
	return nil
}

func (s *Service) targetURL(community string, target db.NameAuditTargetsRow) string {
	switch {
	case target.Kind == "topic":
		return s.Site.Topic(community, target.Slug)
	case target.Kind == "reply":
		return s.Site.Reply(community, target.Slug, target.ID)
	case target.Kind == "article":
		return s.Site.Article(community, target.Slug)
	case target.Kind == "actor" && community != "":
		return s.Site.Profile(community, target.ID)
	default:
		return ""
	}
}
