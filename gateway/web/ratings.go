package web

import (
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) ratingRoutes() {
	const reviewPath = "/c/{community}/review"
	review := listing("review", "Answers to review", s.ratings.ListAnswersToReview)
	s.page(reviewPath, review)
	s.form(reviewPath+"/{post_id}/confirm", review, keepListPosition(rpcAction(s.ratings.ConfirmAnswer, confirmedNotice, reviewPath)))

	s.ratingForms(postPath, s.threadPage, topicPath+"#post-{post_id}")
	s.ratingForms(articlePath+"/posts/{post_id}", s.articlePage, articlePath)
}

const confirmedNotice = "The answer is confirmed."

func (s *site) ratingForms(path string, back page, next string) {
	s.form(path+"/rate", back, rpcAction(s.ratings.RateAnswer, "Your rating is saved.", next))
	s.form(path+"/unrate", back, rpcAction(s.ratings.DeleteRating, "Your rating is withdrawn.", next))
	s.form(path+"/confirm", back, rpcAction(s.ratings.ConfirmAnswer, confirmedNotice, next))
}

// ratedAnswer is a reply or an article.
type ratedAnswer interface {
	GetHelpfulCount() int32
	GetOutdated() bool
	GetOutdatedNote() *wrapperspb.StringValue
	GetConfirmedAt() *timestamppb.Timestamp
	GetMyRating() string
}

// ratingControls is what the template "rate" takes.
type ratingControls struct {
	ratedAnswer
	Visit *visit
	// Path is where its forms post, without their last segment.
	Path string
	// IsOwn is true if the visitor or their agent wrote it.
	IsOwn bool
}

// Rating returns the controls for a reply.
func (p threadPost) Rating() ratingControls {
	v := p.Visit
	isOwn := v.Me.GetId() == p.GetAuthorId() || v.Me.GetId() == p.GetAuthorOwnerId()
	return ratingControls{p.Post, v, v.In("t", p.Topic.GetSlug(), "posts", p.GetId()), isOwn}
}

// ArticleRating returns the controls for an article.
func (v *visit) ArticleRating(article *communityv1.Article) ratingControls {
	return ratingControls{article, v, v.In("kb", article.GetSlug(), "posts", article.GetId()), v.Me.GetId() == article.GetAuthorId()}
}
