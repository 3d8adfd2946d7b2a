package importer

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// What reports call the items that every forum has.
const (
	Authors   = "authors"
	Solutions = "solutions"
	Scores    = "scores"
	Tags      = "tag lists"
	Locks     = "locks"
)

// Omitted is the item for something that is not meant to be imported.
func Omitted(noun, label, reason string) Item {
	return Item{Noun: noun, Label: label, Problem: errors.New(reason), Optional: true}
}

// Withdrawn has the report name a post that an earlier import brought, and that its source no longer shows.
func Withdrawn(noun, label, id string) Item {
	removal := &communityv1.Record_PostRemoval{PostRemoval: &communityv1.PostRemovalRecord{}}
	return Item{Noun: noun, Label: label, RemovalReason: "its source has withdrawn it", Record: &communityv1.Record{Id: id, Kind: removal}}
}

// Author sends only a hash of the address. It uses the placeholder for a missing or invalid name, so that their posts are still imported.
func Author(id, name, placeholder, email string) Item {
	author := &communityv1.AuthorRecord{Name: name}
	record := &communityv1.Record{Id: id, Kind: &communityv1.Record_Author{Author: author}}
	if Check(record) != nil {
		author.Name = placeholder
	}
	if email = input.TidyEmail(email); email != "" {
		hash := sha256.Sum256([]byte(email))
		author.EmailHash = hex.EncodeToString(hash[:])
		record.Revision = Digest("address", author.GetEmailHash())[:4] // Exports have it, so it must not give the address away.
	}
	return Item{Noun: Authors, Label: fmt.Sprintf("%.40q", id), Record: record}
}

// TagList keeps the first five tags of a topic or an article.
func TagList(of Item, names []string, asOf *timestamppb.Timestamp) Item {
	const maxTags = 5
	id := of.Record.GetId()
	tags := &communityv1.TagsRecord{TopicId: id, Names: names[:min(len(names), maxTags)]}
	if of.Record.GetArticle() != nil {
		tags.TopicId, tags.ArticleId = "", id
	}
	record := &communityv1.Record{Id: id, AsOf: asOf, Kind: &communityv1.Record_Tags{Tags: tags}}
	return Item{Noun: Tags, Label: of.Label, Optional: true, Record: record}
}

// SplitTags reads both of the ways in which Stack Exchange lists them: <a><b> and |a|b|.
func SplitTags(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return strings.ContainsRune("<>|", c) })
}

// Score is the count of helpful ratings of a reply or an article. One below zero counts as zero.
func Score(of Item, score int32, asOf *timestamppb.Timestamp) Item {
	id := of.Record.GetId()
	standing := &communityv1.StandingRecord{ReplyId: id, HelpfulCount: max(score, 0)}
	if of.Record.GetArticle() != nil {
		standing.ReplyId, standing.ArticleId = "", id
	}
	return Item{Noun: Scores, Label: of.Label, Optional: true, Record: &communityv1.Record{
		Id: id, Revision: fmt.Sprint(standing.GetHelpfulCount()), AsOf: asOf, Kind: &communityv1.Record_Standing{Standing: standing},
	}}
}

// Solution accepts a reply or, if replyID is "", withdraws what an earlier import accepted.
// It is optional, because the source may have deleted the reply. A reply that is skipped is reported by itself.
func Solution(topicID, replyID string, asOf *timestamppb.Timestamp) Item {
	record := &communityv1.Record{Id: topicID, Revision: replyID, AsOf: asOf}
	item := Item{Noun: Solutions, Label: fmt.Sprintf("question %.20q", topicID), Optional: true, Record: record}
	if replyID == "" {
		item.RemovalReason = "its source has no accepted answer"
		record.Kind = &communityv1.Record_SolutionRemoval{SolutionRemoval: &communityv1.SolutionRemovalRecord{TopicId: topicID}}
	} else {
		record.Kind = &communityv1.Record_Solution{Solution: &communityv1.SolutionRecord{TopicId: topicID, ReplyId: replyID}}
	}
	return item
}

// Lock must follow the topic's replies.
func Lock(topicID string) Item {
	lock := &communityv1.Record_Lock{Lock: &communityv1.LockRecord{TopicId: topicID}}
	return Item{
		Noun: Locks, Label: fmt.Sprintf("question %.20q", topicID), Optional: true, Record: &communityv1.Record{Id: topicID, Kind: lock},
	}
}

// Time reads the field of a name. It is nil if the value is empty, and in UTC if that has no zone.
func Time(name, value string) (*timestamppb.Timestamp, error) {
	value = strings.Replace(strings.TrimSpace(value), " ", "T", 1)
	if value == "" {
		return nil, nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, value); err == nil {
			return timestamppb.New(parsed), nil
		}
	}
	return nil, fmt.Errorf("%s must be a time such as 2016-08-02T15:39:14.947", name)
}
