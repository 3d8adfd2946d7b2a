package stackexchange

import (
	"strconv"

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
	item := importer.Item{
		Noun: Questions, Label: question.label(),
		Record: &communityv1.Record{Id: id, Revision: questionRevision(question), Kind: &communityv1.Record_Topic{Topic: topic}},
	}
	if question.get("ClosedDate") != "" {
		r.toLock = append(r.toLock, id)
	}
	err := r.emitWithAuthor(post, question.get("OwnerUserId"), question.get("OwnerDisplayName"), item)
	if names := importer.SplitTags(question.get("Tags")); err == nil && len(names) > 0 {
		err = r.emit(importer.TagList(item, names, r.latest))
	}
	if err != nil || accepted != "" {
		return err
	}
	return r.emit(importer.Solution(id, "", r.latest))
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
	item := importer.Item{
		Noun: Answers, Label: answer.label(),
		Record: &communityv1.Record{
			Id: answer.get("Id"), Revision: importer.Digest(answer.get("Body")), Kind: &communityv1.Record_Reply{Reply: reply},
		},
	}
	post.License = answer.get("ContentLicense")
	if err := r.emitWithAuthor(post, answer.get("OwnerUserId"), answer.get("OwnerDisplayName"), item); err != nil {
		return err
	}
	if err := r.score(answer, item); err != nil {
		return err
	}
	return r.solutions(answer.get("Id"))
}

func (r *reader) score(answer row, of importer.Item) error {
	if answer.get("Score") == "" {
		return nil
	}
	score, err := strconv.ParseInt(answer.get("Score"), 10, 32)
	if err != nil {
		return r.omit(Scores, answer, "has a Score that is no whole number")
	}
	return r.emit(importer.Score(of, int32(score), r.latest))
}

// solutions emits an answer's acceptance, if it has one, under the question's id.
func (r *reader) solutions(answerID string) error {
	defer delete(r.acceptedBy, answerID)
	for _, questionID := range r.acceptedBy[answerID] {
		if err := r.emit(importer.Solution(questionID, answerID, r.latest)); err != nil {
			return err
		}
	}
	return nil
}

// comment converts nothing but links, since dumps keep comments in markdown.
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
	post := &communityv1.PostRecord{
		Content: r.relink(
			r.credit.expandShorthand(comment.text("Text"), comment.get("PostId")),
		), CreatedAt: created, License: comment.get("ContentLicense"),
	}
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
	content, err := r.markdown.Convert(post.text("Body"))
	if err != nil {
		return nil, err
	}
	return &communityv1.PostRecord{Content: r.relink(content), CreatedAt: created, EditedAt: edited}, nil
}
