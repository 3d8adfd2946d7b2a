package threads

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/standings"
)

const (
	defaultMaxChars = 500_000
	// otherFieldChars is about what a post's ids, names and dates come to as JSON.
	otherFieldChars = 500
)

// GetTopic takes four queries, however long the thread.
func (s *Service) GetTopic(ctx context.Context, req *communityv1.GetTopicRequest) (*communityv1.Thread, error) {
	row, err := s.findThread(ctx, req.GetTopicId())
	if apierr.Is(err, apierr.NotFound) {
		return s.articleAsThread(ctx, req.GetTopicId())
	}
	if err != nil {
		return nil, err
	}
	topic := row.Topic
	after, err := s.startOfPage(ctx, topic, req.GetCursor())
	if err != nil {
		return nil, err
	}
	ids, next, err := s.choosePage(ctx, topic, after, req.GetMaxChars())
	if err != nil {
		return nil, err
	}
	posts, err := s.Posts(ctx, topic, ids)
	return &communityv1.Thread{
		Topic:          s.showTopic(authz.CallerFrom(ctx), topic, row.Author),
		SolutionPostId: nullable.String(topic.SolutionPostID),
		Posts:          posts,
		NextCursor:     next,
	}, err
}

// findThread also takes a reply's id, which is what a search result may have.
func (s *Service) findThread(ctx context.Context, name string) (db.GetTopicRow, error) {
	row, err := access.Topic(ctx, s.DB, name)
	if !apierr.Is(err, apierr.NotFound) || uuid.Validate(name) != nil {
		return row, err
	}
	reply, err := access.Post(ctx, s.DB, name)
	if err != nil {
		return row, err
	}
	return access.Topic(ctx, s.DB, reply.Topic.ID)
}

// startOfPage parses a cursor. It also accepts a reply's id, so that a link to a reply in a long thread opens the right page.
func (s *Service) startOfPage(ctx context.Context, topic db.Topic, cursor string) (paging.Key, error) {
	foreign := apierr.Invalid("cursor", "must come from a page of the same topic, or be the id of one of its replies").
		WithPageMessage("The reply that this link led to is gone.")
	if id, err := uuid.Parse(cursor); err == nil {
		row, err := s.DB.GetPost(ctx, topic.CommunityID, id.String())
		if errors.Is(err, pgx.ErrNoRows) || err == nil && row.Topic.ID != topic.ID {
			err = foreign
		}
		return paging.Key{Time: row.Post.CreatedAt, Number: row.Post.Position - 1, ID: uuid.MustParse(topic.ID)}, err
	}
	after, err := paging.ParseCursor("cursor", cursor)
	if err == nil && cursor != "" && after.ID.String() != topic.ID {
		err = foreign
	}
	return after, err
}

// choosePage picks the opening post, the solution, and the replies after the cursor that fit in maxChars.
// Every page after the first has at least one reply, so that paging always advances.
// Without maxChars only content counts towards the default limit, so that a thread of many short replies fits on one page.
func (s *Service) choosePage(
	ctx context.Context, topic db.Topic, after paging.Key, maxChars int32,
) (ids []string, next *wrapperspb.StringValue, err error) {
	ids = []string{topic.ID}
	if topic.SolutionPostID != nil {
		ids = append(ids, *topic.SolutionPostID)
	}
	walk := db.WalkRepliesParams{
		CommunityID:   topic.CommunityID,
		TopicID:       topic.ID,
		PinnedIDs:     ids,
		AfterTime:     after.Time,
		AfterPosition: after.Number,
		MaxChars:      maxChars,
		CharsPerPost:  otherFieldChars,
	}
	if maxChars == 0 {
		walk.MaxChars = defaultMaxChars
		walk.CharsPerPost = 0
	}
	replies, err := s.DB.WalkReplies(ctx, walk)
	if err != nil {
		return nil, nil, err
	}
	isFirstPage := after.ID == uuid.Nil
	after.ID = uuid.MustParse(topic.ID)
	for i, reply := range replies {
		if reply.PageChars > walk.MaxChars && (i > 0 || isFirstPage) {
			return ids, wrapperspb.String(after.Cursor()), nil
		}
		ids = append(ids, reply.ID)
		after.Time = reply.CreatedAt
		after.Number = reply.Position
	}
	return ids, nil, nil
}

func (s *Service) GetPost(ctx context.Context, req *communityv1.GetPostRequest) (*communityv1.Post, error) {
	return getPost(ctx, s.DB, req.GetPostId())
}

// Posts returns those of a topic's posts that have the ids, in the thread's order.
func (s *Service) Posts(ctx context.Context, topic db.Topic, ids []string) ([]*communityv1.Post, error) {
	return listPosts(ctx, s.DB, topic, ids)
}

func listPosts(ctx context.Context, q *db.Queries, topic db.Topic, ids []string) ([]*communityv1.Post, error) {
	rows, err := q.ListPostsByID(ctx, topic.CommunityID, ids)
	if err != nil {
		return nil, err
	}
	posts := make([]*communityv1.Post, len(rows))
	for i, row := range rows {
		posts[i] = showPost(topic, row)
	}
	return posts, addStandings(ctx, q, posts)
}

func addStandings(ctx context.Context, q *db.Queries, posts []*communityv1.Post) error {
	ids := make([]string, len(posts))
	for i, post := range posts {
		ids[i] = post.GetId()
	}
	byID, err := standings.Load(ctx, q, ids...)
	caller := authz.CallerFrom(ctx)
	for _, post := range posts {
		if _, rated := byID[post.GetId()]; !rated {
			continue
		}
		isOwn := !caller.IsAnonymous() && (caller.GetActorId() == post.GetAuthorId() || caller.GetActorId() == post.GetAuthorOwnerId())
		standing := standings.Show(byID[post.GetId()], isOwn || caller.AtLeast(authz.Moderator))
		post.HelpfulCount = standing.GetHelpfulCount()
		post.Outdated = standing.GetOutdated()
		post.OutdatedNote = standing.GetOutdatedNote()
		post.ConfirmedAt = standing.GetConfirmedAt()
		post.MyRating = standing.MyRating
	}
	return err
}

func getPost(ctx context.Context, q *db.Queries, id string) (*communityv1.Post, error) {
	row, err := access.Post(ctx, q, id)
	if err != nil {
		return nil, err
	}
	posts, err := listPosts(ctx, q, row.Topic, []string{id})
	if len(posts) == 0 {
		return nil, cmp.Or[error](err, apierr.Missing("post"))
	}
	return posts[0], err
}

func showPost(topic db.Topic, row db.ListPostsByIDRow) *communityv1.Post {
	post := row.Post
	shown := &communityv1.Post{
		Id:           post.ID,
		ParentPostId: nullable.String(post.ParentPostID),
		Depth:        post.Depth,
		CreatedAt:    timestamppb.New(post.CreatedAt),
		Deleted:      post.DeletedAt != nil,
	}
	if post.DeletedAt == nil {
		shown.Author = row.Author
		shown.AuthorId = post.AuthorID
		shown.AuthorKind = row.AuthorKind
		shown.AuthorOwnerId = row.AuthorOwnerID
		shown.IsSolution = nullable.OrZero(topic.SolutionPostID) == post.ID
		shown.Content = post.Content
		shown.EditedAt = nullable.Timestamp(post.EditedAt)
		shown.ApprovedBy = nullable.String(row.Approver)
		shown.ApprovedById = nullable.String(post.ApprovedBy)
		shown.EditedByApprover = post.EditedByApprover
		shown.License = nullable.IfSet(post.License)
		shown.ViaNetwork = post.ViaNetwork
		shown.Version = postVersion(post)
	}
	return shown
}
