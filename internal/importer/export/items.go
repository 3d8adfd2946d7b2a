package export

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	otherLines      = "other lines"
	deletedAtSource = "the exported community has deleted it"
)

var nouns = []string{
	"topics", "replies", "solutions", "locks", "articles", "categories", "groups", "authors",
	"ratings", "revisions", "duplicates", "tag lists", "images", "bans", "flags", "origins",
	"members", "group members", "agents", otherLines,
}

// itemOf converts a record to an item, and sets the revision by which a later export is compared with it.
// Member records, which hold email addresses, are never sent to the server.
func itemOf(record *communityv1.Record, label string, exportedAt *timestamppb.Timestamp) importer.Item {
	item := importer.Item{Label: label, Record: record}
	switch r := record.GetKind().(type) {
	case *communityv1.Record_Topic:
		item.Noun = "topics"
		record.Revision = importer.Digest(r.Topic.GetTitle(), r.Topic.GetPost().GetContent())
	case *communityv1.Record_Reply:
		item.Noun = "replies"
		record.Revision = importer.Digest(r.Reply.GetPost().GetContent())
	case *communityv1.Record_Solution:
		item.Noun = "solutions"
		record.Revision = importer.Digest(r.Solution.GetReplyId())
	case *communityv1.Record_Lock:
		item.Noun = "locks"
	case *communityv1.Record_Article:
		item.Noun = "articles"
		record.Revision = importer.Digest(r.Article.GetTitle(), r.Article.GetContent())
	case *communityv1.Record_ArticleRemoval:
		item.Noun = "articles"
		item.RemovalReason = deletedAtSource
	case *communityv1.Record_PostRemoval:
		item.Noun = "deleted posts"
		item.RemovalReason = deletedAtSource
	case *communityv1.Record_Category:
		item.Noun = "categories"
		record.Revision = importer.Digest(r.Category.GetGroupIds()...)
	case *communityv1.Record_Group:
		item.Noun = "groups"
	case *communityv1.Record_Author:
		item.Noun = "authors"
	case *communityv1.Record_Ban:
		item.Noun = "bans"
		record.Revision = importer.Digest(r.Ban.GetCreatedAt().AsTime().Format(time.RFC3339Nano))
	case *communityv1.Record_Flag:
		item.Noun = "flags"
		record.Revision = importer.Digest(r.Flag.GetResolvedById())
	case *communityv1.Record_Standing:
		item.Noun = "ratings"
		record.Revision = standingRevision(r.Standing)
	case *communityv1.Record_EarlierText:
		item.Noun = "revisions"
	case *communityv1.Record_Duplicate:
		item.Noun = "duplicates"
		record.Revision = importer.Digest(r.Duplicate.GetOriginalId())
	case *communityv1.Record_Tags:
		item.Noun = "tag lists"
	case *communityv1.Record_Attachment:
		item.Noun = "images"
	case *communityv1.Record_Origin:
		item.Noun = "origins"
		return item // Its revision and time are another source's.
	case *communityv1.Record_Member:
		return omitted("members", label, "memberships are not restored, so invite them again")
	case *communityv1.Record_GroupMember:
		return omitted("group members", label, "groups are restored empty")
	case *communityv1.Record_Agent:
		return omitted("agents", label, "agents and their keys are not restored, so create them again")
	default:
		item.Noun = otherLines
		item.Problem = errors.New("is no record of an export")
	}
	record.AsOf = exportedAt
	return item
}

func standingRevision(standing *communityv1.StandingRecord) string {
	parts := []string{fmt.Sprint(standing.GetHelpfulCount(), standing.GetConfirmedAt().AsTime())}
	for _, rating := range standing.GetOutdated() {
		parts = append(parts, fmt.Sprint(rating.GetRaterId(), rating.GetRatedAt().AsTime()))
	}
	return importer.Digest(parts...)
}

func omitted(noun, label, reason string) importer.Item {
	return importer.Item{Noun: noun, Label: label, Problem: errors.New(reason), Optional: true}
}
