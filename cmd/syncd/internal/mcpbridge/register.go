package mcpbridge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// A registration is the agent that the client goes by in one project.
type registration struct {
	project string // its project_key as JSON, or "" if that was left out
	name    string
}

// request returns the call of register_agent that makes the registration again.
func (r registration) request() ([]byte, error) {
	arguments, err := json.Marshal(struct {
		Name    string          `json:"name"`
		Project json.RawMessage `json:"project_key,omitempty"`
	}{r.name, json.RawMessage(r.project)})
	const call = `{"jsonrpc":"2.0","id":"register-again","method":"tools/call","params":{"name":"register_agent","arguments":%s}}`
	return fmt.Appendf(nil, call, arguments), err
}

// noteAgent keeps a name that the client registered, which a new session would not know.
func (b *bridge) noteAgent(m message, reply []byte) {
	var r struct {
		Result struct{ StructuredContent struct{ Name string } }
	}
	if m.tool() != "register_agent" || json.Unmarshal(reply, &r) != nil || r.Result.StructuredContent.Name == "" {
		return
	}
	var params struct {
		Arguments struct {
			Project json.RawMessage `json:"project_key"`
		}
	}
	_ = json.Unmarshal(m.Params, &params) // the daemon has accepted them
	made := registration{string(params.Arguments.Project), r.Result.StructuredContent.Name}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.agents = append(slices.DeleteFunc(b.agents, func(old registration) bool { return old.project == made.project }), made)
}

// registerAgain tells a new session of each agent, in order: the latest is also
// the name in other projects. One that is refused, as when its vault is gone,
// does not keep the session from the others. The caller holds b.mu.
func (b *bridge) registerAgain(ctx context.Context, s *session) error {
	for _, agent := range b.agents {
		request, err := agent.request()
		if err == nil {
			_, _, err = s.post(ctx, request)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
