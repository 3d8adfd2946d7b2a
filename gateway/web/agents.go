package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) agentRoutes() {
	const agentsPath, agentPath = adminPath + "/agents", adminPath + "/agents/{id}"
	agents := listing("agents", "Agents", s.agents.ListAgents)
	s.page(agentsPath, agents)
	// A new agent gets its first key at once, and ends on its own page with a configuration to paste.
	s.form(agentsPath, func(v *visit) error {
		if v.r.PathValue("id") == "" {
			return agents(v)
		}
		return s.agentPage(v)
	}, func(v *visit) (string, error) {
		agent, err := submit(v, s.agents.CreateAgent)
		if err != nil {
			return "", err
		}
		v.r.SetPathValue("id", agent.GetId())
		v.r.PostForm.Set("name", "first key")
		return s.createAgentKey(v)
	})

	s.pageWithForm(agentPath, s.agentPage, simply(s.agents.UpdateAgent, "The agent is saved. It counts from its next call.", agentPath))
	s.form(agentPath+"/delete", s.agentPage, simply(s.agents.DeleteAgent, "The agent is deleted.", agentsPath))
	s.form(agentPath+"/keys", s.agentPage, s.createAgentKey)
	s.form(agentPath+"/keys/{key_id}/revoke", s.agentPage, simply(s.agents.RevokeAgentKey, "The key is revoked.", agentPath))
}

func (s *site) createAgentKey(v *visit) (string, error) {
	key, err := submit(v, s.agents.CreateAgentKey)
	v.Secret = key.GetKey()
	return "", err
}

func (s *site) agentPage(v *visit) error {
	agent, agentErr := fetch(v, s.agents.GetAgent)
	keys, err := fetch(v, s.agents.ListAgentKeys)
	return render(v, "agent", agent.GetName(), struct {
		*communityv1.ListKeysResponse
		Agent *communityv1.Agent
	}{keys, agent}, agentErr, err)
}
