package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) agentRoutes() {
	const agentsPath = adminPath + "/agents"
	const agentPath = agentsPath + "/{id}"
	agents := listing("agents", "Agents", s.agents.ListAgents)
	s.pageWithForm(agentsPath, agents, s.createAgent)
	s.pageWithForm(agentPath, s.agentPage,
		rpcAction(s.agents.UpdateAgent, "The agent is saved. The change applies from its next call.", agentPath))
	s.form(agentPath+"/delete", s.agentPage, rpcAction(s.agents.DeleteAgent, "The agent is deleted.", agentsPath))
	s.form(agentPath+"/keys", s.agentPage, s.createAgentKey)
	s.form(agentPath+"/keys/{key_id}/revoke", s.agentPage, rpcAction(s.agents.RevokeAgentKey, "The key is revoked.", agentPath))
}

// createAgent also creates the agent's first key, so that the next page can show a configuration to paste.
func (s *site) createAgent(v *visit) (outcome, error) {
	agent, err := submit(v, s.agents.CreateAgent)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Next: v.In("admin", "agents", agent.GetId())}
	key, err := s.agents.CreateAgentKey(v.ctx, &communityv1.CreateAgentKeyRequest{
		Community: v.slug(),
		Id:        agent.GetId(),
		Name:      "first key",
	})
	if err != nil {
		done.Notice = failed("The agent is created, but its key is not. Make one below.")
	}
	done.Secret = key.GetKey()
	return done, nil
}

func (s *site) createAgentKey(v *visit) (outcome, error) {
	key, err := submit(v, s.agents.CreateAgentKey)
	return outcome{Next: v.In("admin", "agents", v.r.PathValue("id")), Secret: key.GetKey()}, err
}

func (s *site) agentPage(v *visit) error {
	agent, err := fetch(v, s.agents.GetAgent)
	if err != nil {
		return err
	}
	keys, err := fetch(v, s.agents.ListAgentKeys)
	return render(v, "agent", agent.GetName(), struct {
		*communityv1.ListKeysResponse
		Agent *communityv1.Agent
	}{keys, agent}, err)
}
