package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) agentRoutes() {
	s.routeAgents(adminPath+"/agents", needs("admin", listing("agents", "Agents", s.agents.ListAgents)), needs("admin", s.agentPage))
	s.routeAgents("/c/{community}/connect", needs("member", s.connectPage), s.agentPage)
}

// routeAgents routes a list of agents, and under it each agent's page and forms.
func (s *site) routeAgents(listPath string, list, agent page) {
	agentPath := listPath + "/{id}"
	s.pageWithForm(listPath, list, s.createAgent)
	s.pageWithForm(agentPath, agent,
		rpcAction(s.agents.UpdateAgent, "The agent is saved. The change applies from its next call.", agentPath))
	s.form(agentPath+"/delete", agent, rpcAction(s.agents.DeleteAgent, "The agent is deleted.", listPath))
	s.form(agentPath+"/keys", agent, func(v *visit) (outcome, error) {
		key, err := submit(v, s.agents.CreateAgentKey)
		return outcome{Next: v.fillPath(agentPath), Secret: key.GetKey()}, err
	})
	s.form(agentPath+"/keys/{key_id}/revoke", agent, rpcAction(s.agents.RevokeAgentKey, "It is revoked, and works no more.", agentPath))
}

// createAgent also creates the agent's first key, so that the next page can show a configuration to paste.
func (s *site) createAgent(v *visit) (outcome, error) {
	agent, err := submit(v, s.agents.CreateAgent)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Next: v.r.URL.Path + "/" + agent.GetId()}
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
