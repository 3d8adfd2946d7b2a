package stackexchange

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (r *reader) question(question row) error {
	id := question.get("Id")
	r.asked[id] = true
	accepted := question.get("AcceptedAnswerId")
	if accepted != "" {
		r.acceptedBy[accepted] = append(r.acceptedBy[accepted], id)
	}
	post, problem := r.body(question)
	if problem != nil {
		return r.skip(Questions, question, problem)
	}
	topic := &communityv1.TopicRecord{Title: question.get("Title"), Post: post, Attribution: r.credit.attribute(question)}
	err := r.emitWithAuthor(post, question.get("OwnerUserId"), question.get("OwnerDisplayName"), importer.Item{
		Noun: Questions, Label: question.label(),
		Record: &communityv1.Record{
			Id: id, Revision: questionRevision(question), Kind: &communityv1.Record_Topic{Topic: topic},
		},
	})
	if err != nil {
		return err
	}
	if err := r.tags(question); err != nil || accepted != "" {
		return err
	}
	return r.noSolution(id)
}

// tags reads both of the ways in which dumps list them: <a><b> and |a|b|.
func (r *reader) tags(question row) error {
	names := strings.FieldsFunc(question.get("Tags"), func(c rune) bool { return strings.ContainsRune("<>|", c) })
	if len(names) == 0 {
		return nil
	}
	tags := &communityv1.TagsRecord{TopicId: question.get("Id"), Names: names}
	return r.emit(importer.Item{
		Noun: Tags, Label: question.label(), Optional: true,
		Record: &communityv1.Record{Id: question.get("Id"), AsOf: r.latest, Kind: &communityv1.Record_Tags{Tags: tags}},
	})
}

// noSolution withdraws the solution that an earlier dump may have given a question.
func (r *reader) noSolution(questionID string) error {
	removal := &communityv1.Record_SolutionRemoval{SolutionRemoval: &communityv1.SolutionRemovalRecord{TopicId: questionID}}
	return r.emit(importer.Item{
		Noun: Solutions, Label: fmt.Sprintf("question %.20q", questionID), Optional: true, RemovalReason: "the dump has no accepted answer",
		Record: &communityv1.Record{Id: questionID, AsOf: r.latest, Kind: removal},
	})
}

func questionRevision(question row) string {
	return importer.Digest(question.get("Title"), question.get("Body"))
}

func (r *reader) answer(answer row) error {
	if err := answer.require("ParentId"); err != nil {
		return r.skip(Answers, answer, err)
	}
	post, problem := r.body(answer)
	if problem != nil {
		return r.skip(Answers, answer, problem)
	}
	reply := &communityv1.ReplyRecord{TopicId: answer.get("ParentId"), Body: &communityv1.ReplyRecord_Post{Post: post}}
	err := r.emitWithAuthor(post, answer.get("OwnerUserId"), answer.get("OwnerDisplayName"), importer.Item{
		Noun: Answers, Label: answer.label(),
		Record: &communityv1.Record{
			Id: answer.get("Id"), Revision: importer.Digest(answer.get("Body")), Kind: &communityv1.Record_Reply{Reply: reply},
		},
	})
	if err != nil {
		return err
	}
	if err := r.score(answer); err != nil {
		return err
	}
	return r.solutions(answer.get("Id"))
}

// score emits an answer's score as its count of helpful ratings. One below zero counts as zero.
func (r *reader) score(answer row) error {
	if answer.get("Score") == "" {
		return nil
	}
	score, err := strconv.ParseInt(answer.get("Score"), 10, 32)
	if err != nil {
		return r.omit(Scores, answer, "has a Score that is no whole number")
	}
	standing := &communityv1.StandingRecord{ReplyId: answer.get("Id"), HelpfulCount: int32(max(score, 0))}
	return r.emit(importer.Item{
		Noun: Scores, Label: answer.label(), Optional: true,
		Record: &communityv1.Record{
			Id: answer.get("Id"), Revision: fmt.Sprint(standing.GetHelpfulCount()), AsOf: r.latest,
			Kind: &communityv1.Record_Standing{Standing: standing},
		},
	})
}

// solutions emits an answer's acceptance, if it has one, under the question's id.
func (r *reader) solutions(answerID string) error {
	defer delete(r.acceptedBy, answerID)
	for _, questionID := range r.acceptedBy[answerID] {
		solution := &communityv1.SolutionRecord{TopicId: questionID, ReplyId: answerID}
		err := r.emit(importer.Item{
			// Optional, because the site may have deleted the answer. An answer that is skipped is reported separately.
			Noun: Solutions, Label: fmt.Sprintf("question %.20q", questionID), Optional: true,
			Record: &communityv1.Record{
				Id: questionID, Revision: answerID, AsOf: r.latest, Kind: &communityv1.Record_Solution{Solution: solution},
			},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// comment takes the text as it is, since dumps keep comments in markdown.
func (r *reader) comment(_ int, comment row) error {
	if r.otherPosts[comment.get("PostId")] {
		return r.omit(Comments, comment, "is on a post that is neither a question nor an answer")
	}
	if comment.damage != nil {
		return r.skip(Comments, comment, comment.damage)
	}
	if err := comment.require("Id", "PostId", "Text"); err != nil {
		return r.skip(Comments, comment, err)
	}
	created, problem := comment.time("CreationDate")
	if problem != nil {
		return r.skip(Comments, comment, problem)
	}
	post := &communityv1.PostRecord{Content: comment.text("Text"), CreatedAt: created}
	reply := &communityv1.ReplyRecord{ParentId: comment.get("PostId"), Body: &communityv1.ReplyRecord_Post{Post: post}}
	return r.emitWithAuthor(post, comment.get("UserId"), comment.get("UserDisplayName"), importer.Item{
		Noun: Comments, Label: comment.label(),
		// Comments are numbered apart from posts.
		Record: &communityv1.Record{
			Id: "comment-" + comment.get("Id"), Revision: importer.Digest(comment.get("Text")), AsOf: r.latest,
			Kind: &communityv1.Record_Reply{Reply: reply},
		},
	})
}

// body is a question's or an answer's text and dates.
func (r *reader) body(post row) (*communityv1.PostRecord, error) {
	if err := post.require("Id", "Body"); err != nil {
		return nil, err
	}
	created, err := post.time("CreationDate")
	if err != nil {
		return nil, err
	}
	edited, err := post.time("LastEditDate")
	if err != nil {
		return nil, err
	}
	content, err := r.markdown.convert(post.text("Body"))
	if err != nil {
		return nil, err
	}
	return &communityv1.PostRecord{Content: content, CreatedAt: created, EditedAt: edited}, nil
}
