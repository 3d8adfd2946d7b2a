package transfer

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// snapshot exports a community from one transaction. It uses pgx directly to stream rows, which sqlc would load into memory.
type snapshot struct {
	tx          pgx.Tx
	communityID string
	out         *lines

	records    int32
	restricted map[string]bool // by category id
	named      map[string]bool // the ids of the imported authors that have a record
}

// write puts each record after those that it refers to, in an order that restoring keeps.
func (s *snapshot) write(ctx context.Context) error {
	for _, section := range []func(context.Context) error{
		s.start, s.members, s.agents, s.groups, s.groupMembers, s.categories, s.authors, s.threads, s.articles,
		s.deletedPosts, s.deletedArticles, s.standings, s.earlierTexts, s.duplicates, s.tags, s.attachments, s.bans, s.flags, s.origins,
	} {
		if err := section(ctx); err != nil {
			return err
		}
	}
	return s.out.write(&communityv1.ExportEnd{End: true, Records: s.records})
}

// each scans every row of a query about the community into columns, and calls visit.
func (s *snapshot) each(ctx context.Context, query string, columns []any, visit func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, _ := s.tx.Query(ctx, query, s.communityID) // Its error comes with the rows.
	_, err := pgx.ForEachRow(rows, columns, func() error {
		err := visit()
		if err != nil {
			cancel() // Closing the rows would read all the rest.
		}
		return err
	})
	return err
}

func (s *snapshot) emit(record *communityv1.Record) error {
	s.records++
	return s.out.write(record)
}

func (s *snapshot) start(ctx context.Context) error {
	c := &communityv1.ExportedCommunity{Id: s.communityID}
	var createdAt, now time.Time
	err := s.tx.QueryRow(ctx,
		`SELECT slug, name, description, visibility, network, auto_join, language, personal_agents, record_questions, secrets,
		        created_at, now()
		FROM communities WHERE id = $1`,
		s.communityID,
	).Scan(
		&c.Slug, &c.Name, &c.Description, &c.Visibility, &c.Network, &c.AutoJoin, &c.Language, &c.PersonalAgents,
		&c.RecordQuestions, &c.Secrets, &createdAt, &now,
	)
	if err != nil {
		return database.OrMissing(err, "community")
	}
	c.CreatedAt = timestamppb.New(createdAt)
	return s.out.write(&communityv1.ExportStart{Format: formatName, Version: formatVersion, ExportedAt: timestamppb.New(now), Community: c})
}

func (s *snapshot) members(ctx context.Context) error {
	m := &communityv1.MemberRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Member{Member: m}}
	var joinedAt time.Time
	return s.each(ctx, `
		SELECT a.id, a.name, u.email, m.role, m.joined_at
		FROM members m JOIN users u ON u.id = m.user_id JOIN actors a ON a.id = u.id
		WHERE m.community_id = $1 ORDER BY m.user_id`,
		[]any{&record.Id, &m.Name, &m.Email, &m.Role, &joinedAt},
		func() error {
			m.JoinedAt = timestamppb.New(joinedAt)
			return s.emit(record)
		})
}

func (s *snapshot) agents(ctx context.Context) error {
	a := &communityv1.AgentRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Agent{Agent: a}}
	return s.each(ctx, `
		SELECT g.id, a.name, g.role, g.scopes, g.auto_approve, g.disabled, a.owner_id
		FROM agents g JOIN actors a ON a.id = g.id WHERE g.community_id = $1 ORDER BY g.id`,
		[]any{&record.Id, &a.Name, &a.Role, &a.Scopes, &a.AutoApprove, &a.Disabled, &a.OwnerId},
		func() error { return s.emit(record) })
}

func (s *snapshot) groups(ctx context.Context) error {
	g := &communityv1.GroupRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Group{Group: g}}
	return s.each(ctx, `SELECT id, slug, name, provider_groups FROM groups WHERE community_id = $1 ORDER BY slug`,
		[]any{&record.Id, &g.Slug, &g.Name, &g.ProviderGroups},
		func() error { return s.emit(record) })
}

func (s *snapshot) groupMembers(ctx context.Context) error {
	m := &communityv1.GroupMemberRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_GroupMember{GroupMember: m}}
	return s.each(ctx, `
		SELECT g.id || '/' || m.actor_id, g.id, m.actor_id
		FROM groups g JOIN group_members m ON m.group_id = g.id WHERE g.community_id = $1 ORDER BY g.slug, m.actor_id`,
		[]any{&record.Id, &m.GroupId, &m.MemberId},
		func() error { return s.emit(record) })
}

func (s *snapshot) categories(ctx context.Context) error {
	c := &communityv1.CategoryRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Category{Category: c}}
	s.restricted = map[string]bool{}
	return s.each(ctx, `
		SELECT c.id, c.slug, c.name, c.description, ARRAY(
			SELECT g.id::text FROM category_groups cg JOIN groups g ON g.id = cg.group_id WHERE cg.category_id = c.id ORDER BY g.slug)
		FROM categories c WHERE c.community_id = $1 ORDER BY c.created_at, c.id`,
		[]any{&record.Id, &c.Slug, &c.Name, &c.Description, &c.GroupIds},
		func() error {
			s.restricted[record.GetId()] = len(c.GetGroupIds()) > 0
			return s.emit(record)
		})
}
