// Package agents implements AgentService: a community's own agents, its members' personal agents, and their keys.
package agents

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/offboarding"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements AgentService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
}

func (s *Service) CreateAgent(ctx context.Context, req *communityv1.CreateAgentRequest) (*communityv1.Agent, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Agent, error) {
		row, err := create(ctx, tx, req, nil)
		return show(row), err
	})
}

func create(ctx context.Context, tx *write.Tx, req *communityv1.CreateAgentRequest, clientID *string) (row db.GetAgentRow, _ error) {
	agent := db.InsertAgentParams{
		ID:          events.NewID(),
		CommunityID: tx.Caller.CommunityID(),
		Role:        cmp.Or(req.GetRole(), "member"),
		Scopes:      write.Distinct(req.GetScopes()),
		AutoApprove: write.Distinct(req.GetAutoApprove()),
		ClientID:    clientID,
	}
	actor := db.InsertAgentActorParams{ID: agent.ID, CommunityID: &agent.CommunityID, Name: req.GetName()}
	details := write.Details{
		"name":         req.GetName(),
		"role":         agent.Role,
		"scopes":       strings.Join(agent.Scopes, ","),
		"auto_approve": strings.Join(agent.AutoApprove, ","),
	}
	if req.GetPersonal() {
		if err := checkNewPersonal(ctx, tx, req); err != nil {
			return row, err
		}
		actor.OwnerID = new(tx.Caller.GetActorId())
		details["owner_id"] = *actor.OwnerID
	} else if !tx.Caller.AtLeast(authz.Admin) {
		return row, errNotPersonal
	}
	if err := tx.InsertAgentActor(ctx, actor); err != nil {
		return row, err
	}
	if err := tx.InsertAgent(ctx, agent); err != nil {
		return row, err
	}
	tx.Publishes(req.GetName())
	tx.Audit(ctx, "agent.created", agent.ID, details)
	return find(ctx, tx.Queries, agent.ID)
}

func (s *Service) ListAgents(ctx context.Context, req *communityv1.ListAgentsRequest) (*communityv1.ListAgentsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	query := db.ListAgentsParams{
		CommunityID: caller.CommunityID(),
		Personal:    req.Personal,
		After:       page.After.ID.String(),
		RowLimit:    page.Rows(),
	}
	if req.GetMine() || !caller.AtLeast(authz.Admin) {
		query.OwnerID = new(caller.GetActorId())
	}
	rows, err := s.DB.ListAgents(ctx, query)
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
		row, err = update(ctx, tx, row, req)
		return show(row), err
	})
}

func update(ctx context.Context, tx *write.Tx, row db.GetAgentRow, req *communityv1.UpdateAgentRequest) (db.GetAgentRow, error) {
	agent := &row.Agent
	changes := write.Details{}
	write.Set(changes, "name", &row.Actor.Name, req.Name)
	write.Set(changes, "role", &agent.Role, req.Role)
	write.Set(changes, "disabled", &agent.Disabled, req.Disabled)
	write.SetList(changes, "scopes", &agent.Scopes, req.GetScopes(), req.GetUpdateMask())
	write.SetList(changes, "auto_approve", &agent.AutoApprove, req.GetAutoApprove(), req.GetUpdateMask())
	if row.Actor.OwnerID != nil {
		if err := applyPersonalRules(tx.Caller, &row, req.GetDisabled(), changes); err != nil {
			return row, err
		}
	}
	if len(changes) == 0 {
		return row, tx.Unchanged()
	}
	if name, renamed := changes["name"]; renamed {
		if err := rename(ctx, tx, agent.ID, name); err != nil {
			return row, err
		}
	}
	tx.Publishes(changes["name"])
	tx.Announce(ctx, eventtype.AgentUpdated, &eventsv1.Subject{Id: agent.ID}, changes)
	err := tx.UpdateAgent(ctx, db.UpdateAgentParams{
		CommunityID:     agent.CommunityID,
		ID:              agent.ID,
		Role:            agent.Role,
		Scopes:          agent.Scopes,
		AutoApprove:     agent.AutoApprove,
		Disabled:        agent.Disabled,
		DisabledByAdmin: agent.DisabledByAdmin,
	})
	if err != nil {
		return row, err
	}
	return find(ctx, tx.Queries, agent.ID)
}

func (s *Service) DeleteAgent(ctx context.Context, req *communityv1.DeleteAgentRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := find(ctx, tx.Queries, req.GetId())
		if err != nil {
			return err
		}
		return offboarding.Agent(ctx, tx, row.Agent.ID, row.Actor.Name)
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

// find returns an agent that the caller may manage.
func find(ctx context.Context, q *db.Queries, id string) (db.GetAgentRow, error) {
	caller := authz.CallerFrom(ctx)
	row, err := q.GetAgent(ctx, caller.CommunityID(), id)
	switch {
	case err != nil:
		return row, database.OrMissing(err, "agent")
	case caller.AtLeast(authz.Admin) || isOwner(caller, row):
		return row, nil
	case row.Actor.OwnerID == nil:
		return row, errNotPersonal
	default:
		return row, apierr.Missing("agent")
	}
}

func show(row db.GetAgentRow) *communityv1.Agent {
	return &communityv1.Agent{
		Id:              row.Agent.ID,
		Name:            row.Actor.Name,
		Role:            row.Agent.Role,
		Scopes:          row.Agent.Scopes,
		AutoApprove:     row.Agent.AutoApprove,
		Disabled:        row.Agent.Disabled,
		CreatedAt:       timestamppb.New(row.Actor.CreatedAt),
		Version:         version(row),
		OwnerId:         nullable.String(row.Actor.OwnerID),
		Label:           row.Actor.Label,
		ClientId:        nullable.String(row.Agent.ClientID),
		DisabledByAdmin: row.Agent.DisabledByAdmin,
	}
}

func version(row db.GetAgentRow) string {
	agent := row.Agent
	scopes := strings.Join(agent.Scopes, ",")
	autoApprove := strings.Join(agent.AutoApprove, ",")
	return etag.Of(agent.ID, row.Actor.Name, agent.Role, scopes, autoApprove, strconv.FormatBool(agent.Disabled))
}
