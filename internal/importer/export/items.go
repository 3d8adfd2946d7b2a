package export

import (
	"errors"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const otherLines = "other lines"

var nouns = []string{
	"topics", "replies", "solutions", "locks", "articles", "categories", "groups", "authors", "members", "group members", "agents", otherLines,
}

// itemOf gives a record the revision by which a later export of the community is
// seen to differ. Records about people stay on this machine, with their addresses.
func itemOf(record *communityv1.Record, label string) importer.Item {
	item := importer.Item{Label: label, Record: record}
	switch r := record.GetKind().(type) {
	case *communityv1.Record_Topic:
		item.Noun, record.Revision = "topics", importer.Digest(r.Topic.GetTitle(), r.Topic.GetPost().GetContent())
	case *communityv1.Record_Reply:
		item.Noun, record.Revision = "replies", importer.Digest(r.Reply.GetPost().GetContent())
	case *communityv1.Record_Solution:
		item.Noun, record.Revision = "solutions", importer.Digest(r.Solution.GetReplyId())
	case *communityv1.Record_Lock:
		item.Noun = "locks"
	case *communityv1.Record_Article:
		item.Noun, record.Revision = "articles", importer.Digest(r.Article.GetTitle(), r.Article.GetContent())
	case *communityv1.Record_Category:
		item.Noun, record.Revision = "categories", importer.Digest(r.Category.GetGroupIds()...)
	case *communityv1.Record_Group:
		item.Noun = "groups"
	case *communityv1.Record_Author:
		item.Noun = "authors"
	case *communityv1.Record_Member:
		item.Noun, item.Problem = "members", errors.New("memberships are not restored, so invite them again")
	case *communityv1.Record_GroupMember:
		item.Noun, item.Problem = "group members", errors.New("groups are restored empty")
	case *communityv1.Record_Agent:
		item.Noun, item.Problem = "agents", errors.New("agents and their keys are not restored, so create them again")
	default:
		item.Noun, item.Problem = otherLines, errors.New("is no record of an export")
	}
	return item
}
