// Package agents implements AgentService: a community's agents and their keys.
package agents

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements AgentService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
}

func (s *Service) CreateAgent(ctx context.Context, req *communityv1.CreateAgentRequest) (*communityv1.Agent, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Agent, error) {
		agent := db.InsertAgentParams{
			ID:          events.NewID(),
			CommunityID: tx.Caller.CommunityID(),
			Role:        cmp.Or(req.GetRole(), "member"),
			Scopes:      write.Distinct(req.GetScopes()),
			AutoApprove: write.Distinct(req.GetAutoApprove()),
		}
		err := tx.InsertActor(ctx, db.InsertActorParams{ID: agent.ID, Kind: "agent", CommunityID: &agent.CommunityID, Name: req.GetName()})
		if err != nil {
			return nil, err
		}
		if err := tx.InsertAgent(ctx, agent); err != nil {
			return nil, err
		}
		tx.Audit(ctx, "agent.created", agent.ID, write.Details{
			"name":         req.GetName(),
			"role":         agent.Role,
			"scopes":       strings.Join(agent.Scopes, ","),
			"auto_approve": strings.Join(agent.AutoApprove, ","),
		})
		row, err := find(ctx, tx.Queries, agent.ID)
		return show(row), err
	})
}

func (s *Service) ListAgents(ctx context.Context, req *communityv1.ListAgentsRequest) (*communityv1.ListAgentsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListAgents(ctx, db.ListAgentsParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(), After: page.After.ID.String(), RowLimit: page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListAgentsRow) (*communityv1.Agent, paging.Key) {
		return show(db.GetAgentRow(row)), paging.ByID(row.Agent.ID)
	})
	return &communityv1.ListAgentsResponse{Agents: list, NextCursor: next}, err
}

func (s *Service) GetAgent(ctx context.Context, req *communityv1.GetAgentRequest) (*communityv1.Agent, error) {
	row, err := find(ctx, s.DB, req.GetId())
	return show(row), err
}

func (s *Service) UpdateAgent(ctx context.Context, req *communityv1.UpdateAgentRequest) (*communityv1.Agent, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Agent, error) {
		row, err := find(ctx, tx.Queries, req.GetId())
		if err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), version(row)); err != nil {
			return nil, err
		}
		agent := &row.Agent
		changes := write.Details{}
		write.Set(changes, "name", &row.Actor.Name, req.Name)
		write.Set(changes, "role", &agent.Role, req.Role)
		write.Set(changes, "disabled", &agent.Disabled, req.Disabled)
		write.SetList(changes, "scopes", &agent.Scopes, req.GetScopes(), req.GetUpdateMask())
		write.SetList(changes, "auto_approve", &agent.AutoApprove, req.GetAutoApprove(), req.GetUpdateMask())
		if len(changes) == 0 {
			return show(row), tx.Unchanged()
		}
		if name, renamed := changes["name"]; renamed {
			if err := rename(ctx, tx, agent.ID, name); err != nil {
				return nil, err
			}
		}
		tx.Announce(ctx, eventtype.AgentUpdated, &eventsv1.Subject{Id: agent.ID}, changes)
		return show(row), tx.UpdateAgent(ctx, db.UpdateAgentParams{
			CommunityID: agent.CommunityID,
			ID:          agent.ID,
			Role:        agent.Role,
			Scopes:      agent.Scopes,
			AutoApprove: agent.AutoApprove,
			Disabled:    agent.Disabled,
		})
	})
}

func (s *Service) DeleteAgent(ctx context.Context, req *communityv1.DeleteAgentRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := find(ctx, tx.Queries, req.GetId())
		if err != nil {
			return err
		}
		community := row.Agent.CommunityID
		id := row.Agent.ID
		tx.Audit(ctx, "agent.deleted", id, write.Details{"name": row.Actor.Name})
		if err := tx.DeleteAllKeys(ctx, id); err != nil {
			return err
		}
		if err := tx.LeaveAllGroups(ctx, community, id); err != nil {
			return err
		}
		return tx.DeleteAgent(ctx, community, id)
	})
}

// rename also marks the agent's posts for reindexing, since search stores the author's label.
func rename(ctx context.Context, tx *write.Tx, id, name string) error {
	if err := tx.RenameActor(ctx, name, id); err != nil {
		return err
	}
	return tx.StampAuthorsContent(ctx, db.StampAuthorsContentParams{
		CommunityID: tx.Caller.CommunityID(),
		AuthorID:    id,
		Version:     tx.Version(),
	})
}

func find(ctx context.Context, q *db.Queries, id string) (db.GetAgentRow, error) {
	row, err := q.GetAgent(ctx, authz.CallerFrom(ctx).CommunityID(), id)
	return row, database.OrMissing(err, "agent")
}

func show(row db.GetAgentRow) *communityv1.Agent {
	return &communityv1.Agent{
		Id:          row.Agent.ID,
		Name:        row.Actor.Name,
		Role:        row.Agent.Role,
		Scopes:      row.Agent.Scopes,
		AutoApprove: row.Agent.AutoApprove,
		Disabled:    row.Agent.Disabled,
		CreatedAt:   timestamppb.New(row.Actor.CreatedAt),
		Version:     version(row),
	}
}

func version(row db.GetAgentRow) string {
	agent := row.Agent
	scopes := strings.Join(agent.Scopes, ",")
	autoApprove := strings.Join(agent.AutoApprove, ",")
	return etag.Of(agent.ID, row.Actor.Name, agent.Role, scopes, autoApprove, strconv.FormatBool(agent.Disabled))
}
