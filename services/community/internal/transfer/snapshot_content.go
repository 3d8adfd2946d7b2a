package transfer

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// authors writes everyone whom the content or the flags refer to. Deleted posts do not count.
func (s *snapshot) authors(ctx context.Context) error {
	a := &communityv1.AuthorRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Author{Author: a}}
	s.named = map[string]bool{}
	return s.each(ctx, `
		SELECT id, label, kind, coalesce(
			(SELECT email_hash FROM author_addresses WHERE author_id = actors.id),
			(SELECT email_hash(u.email) FROM users u JOIN members m ON m.user_id = u.id AND m.community_id = $1
			 WHERE u.id = actors.id AND u.email_verified), '')
		FROM actors WHERE id IN (
			SELECT unnest(ARRAY[author_id, approved_by]) FROM posts WHERE community_id = $1 AND deleted_at IS NULL
			UNION SELECT author_id FROM articles WHERE community_id = $1 AND deleted_at IS NULL
			UNION SELECT rater_id FROM ratings JOIN standings USING (answer_id) WHERE community_id = $1 AND rating = 'outdated'
			UNION SELECT writer_id FROM revisions WHERE community_id = $1
			UNION SELECT unnest(ARRAY[reporter_id, author_id, resolved_by]) FROM flags WHERE community_id = $1)
		ORDER BY id`,
		[]any{&record.Id, &a.Name, &a.Kind, &a.EmailHash},
		func() error {
			if a.GetKind() == "imported" {
				s.named[record.GetId()] = true
			}
			return s.emit(record)
		})
}

// postRow is a post, with its topic.
type postRow struct {
	topicID, slug, title, categoryID string
	lastActivityAt                   time.Time
	locked                           bool
	credit                           communityv1.Attribution

	id, parentID        string
	post                communityv1.PostRecord
	createdAt           time.Time
	editedAt, deletedAt *time.Time
	accepted, last      bool
}

// threads lists posts by position, which puts a parent before its replies whatever their dates.
// The lateral join forces a fast plan even when the planner's statistics are stale after an import.
func (s *snapshot) threads(ctx context.Context) error {
	r := &postRow{}
	return s.each(ctx, `
		SELECT t.id, t.slug, t.title, t.category_id, t.last_activity_at, t.locked,
		       t.source_name, t.source_id, t.source_url, t.source_license,
		       p.id, coalesce(p.parent_post_id::text, ''), p.author_id, p.content,
		       coalesce(p.approved_by::text, ''), p.edited_by_approver, p.via_network, p.created_at, p.edited_at, p.deleted_at,
		       p.id IS NOT DISTINCT FROM t.solution_post_id, p.last, p.license
		FROM topics t, LATERAL (
			SELECT *, lead(id) OVER (ORDER BY position) IS NULL AS last FROM posts WHERE topic_id = t.id AND listed
		) AS p
		WHERE t.community_id = $1 AND t.deleted_at IS NULL
		ORDER BY t.slug, p.position`,
		[]any{
			&r.topicID, &r.slug, &r.title, &r.categoryID, &r.lastActivityAt, &r.locked,
			&r.credit.Name, &r.credit.Id, &r.credit.Url, &r.credit.License,
			&r.id, &r.parentID, &r.post.AuthorId, &r.post.Content,
			&r.post.ApprovedById, &r.post.EditedByApprover, &r.post.ViaNetwork, &r.createdAt, &r.editedAt, &r.deletedAt,
			&r.accepted, &r.last, &r.post.License,
		},
		func() error {
			err := s.emit(r.record(s.restricted[r.categoryID]))
			if err == nil && r.accepted {
				solution := &communityv1.SolutionRecord{TopicId: r.topicID, ReplyId: r.id}
				err = s.emit(&communityv1.Record{Id: r.topicID, Kind: &communityv1.Record_Solution{Solution: solution}})
			}
			if err == nil && r.last && r.locked {
				lock := &communityv1.LockRecord{TopicId: r.topicID}
				err = s.emit(&communityv1.Record{Id: r.topicID, Kind: &communityv1.Record_Lock{Lock: lock}})
			}
			return err
		})
}

func (r *postRow) record(restricted bool) *communityv1.Record {
	r.post.CreatedAt = timestamppb.New(r.createdAt)
	r.post.EditedAt = nullable.Timestamp(r.editedAt)
	if r.id == r.topicID {
		return &communityv1.Record{Id: r.id, Restricted: restricted, Kind: &communityv1.Record_Topic{Topic: r.topic()}}
	}
	return &communityv1.Record{Id: r.id, Restricted: restricted, Kind: &communityv1.Record_Reply{Reply: r.reply()}}
}

func (r *postRow) topic() *communityv1.TopicRecord {
	topic := &communityv1.TopicRecord{
		Title: r.title, Slug: r.slug, CategoryId: r.categoryID, Post: &r.post, LastActivityAt: timestamppb.New(r.lastActivityAt),
	}
	if r.credit.GetName() != "" {
		topic.Attribution = &r.credit
	}
	return topic
}

func (r *postRow) reply() *communityv1.ReplyRecord {
	reply := &communityv1.ReplyRecord{ParentId: r.parentID, Body: &communityv1.ReplyRecord_Post{Post: &r.post}}
	if r.parentID == "" {
		reply.TopicId = r.topicID
	}
	if r.deletedAt != nil {
		reply.Body = &communityv1.ReplyRecord_Deleted{
			Deleted: &communityv1.DeletedPostRecord{CreatedAt: r.post.GetCreatedAt(), DeletedAt: nullable.Timestamp(r.deletedAt)},
		}
	}
	return reply
}

func (s *snapshot) articles(ctx context.Context) error {
	a := &communityv1.ArticleRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Article{Article: a}}
	var createdAt, updatedAt time.Time
	return s.each(ctx, `
		SELECT id, title, slug, coalesce(category_id::text, ''), author_id, content, created_at, updated_at
		FROM articles WHERE community_id = $1 AND deleted_at IS NULL ORDER BY slug`,
		[]any{&record.Id, &a.Title, &a.Slug, &a.CategoryId, &a.AuthorId, &a.Content, &createdAt, &updatedAt},
		func() error {
			record.Restricted = s.restricted[a.GetCategoryId()]
			a.CreatedAt = timestamppb.New(createdAt)
			a.UpdatedAt = timestamppb.New(updatedAt)
			return s.emit(record)
		})
}

// deletedPosts tells a community that imported an earlier export what has been deleted since. A deleted topic implies its replies.
func (s *snapshot) deletedPosts(ctx context.Context) error {
	record := &communityv1.Record{Kind: &communityv1.Record_PostRemoval{PostRemoval: &communityv1.PostRemovalRecord{}}}
	return s.each(ctx, `
		SELECT id FROM posts p
		WHERE community_id = $1 AND NOT listed AND (id = topic_id OR (SELECT deleted_at IS NULL FROM topics WHERE id = p.topic_id))
		ORDER BY id`,
		[]any{&record.Id},
		func() error { return s.emit(record) })
}

func (s *snapshot) deletedArticles(ctx context.Context) error {
	record := &communityv1.Record{Kind: &communityv1.Record_ArticleRemoval{ArticleRemoval: &communityv1.ArticleRemovalRecord{}}}
	return s.each(ctx, `SELECT id FROM articles WHERE community_id = $1 AND deleted_at IS NOT NULL ORDER BY id`,
		[]any{&record.Id},
		func() error { return s.emit(record) })
}
