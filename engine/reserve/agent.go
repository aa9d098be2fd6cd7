package reserve

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine"
)

const (
	maxName  = 100
	maxText  = 2000 // of a reason, a note, a program or a model
	maxInbox = 100
)

// Actor is who makes a call, and in which project.
type Actor struct {
	Project       string // a vault's name or path, a key or a slug
	engine.Caller        // Name is the agent
	Token         bool   // the name is a token's, so it needs no registering
}

// Agent is a registered agent.
type Agent struct {
	Name    string `json:"name"`
	Program string `json:"program"`
	Model   string `json:"model"`
}

// Message is a notice to an agent.
type Message struct {
	ID      int64     `json:"id"`
	Kind    string    `json:"kind" doc:"forced_release, reserved_edit, overwritten_edit or rejected_proposal"`
	From    string    `json:"from"`
	Subject string    `json:"subject"`
	Body    string    `json:"body"`
	Path    string    `json:"path"`
	Lease   int64     `json:"file_reservation_id"`
	Created time.Time `json:"created_ts"`

	Revision uint64 `json:"revision,omitempty" doc:"Of the write that was overwritten"`
	Proposal uint64 `json:"proposal,omitempty" doc:"The one that was rejected"`
}

// Inbox is an agent's latest notices, newest first.
type Inbox struct {
	Messages []Message `json:"messages"`
}

type agent struct {
	Name    string    `json:"name"`
	Program string    `json:"program"`
	Model   string    `json:"model"`
	Active  time.Time `json:"active"` // its last call, or the last change under its patterns
	Inbox   []Message `json:"inbox"`  // oldest first
	// Edited holds the paths that were changed from outside, by exclusive lease.
	Edited map[int64][]string `json:"edited,omitempty"`

	unsaved bool
}

func (a *agent) touch(now time.Time) { a.Active, a.unsaved = now, true }

// deliver replaces an earlier notice of the same thing, so that an editor's
// autosave cannot crowd out the rest.
func (a *agent) deliver(m Message) {
	if m.ID = 1; len(a.Inbox) > 0 {
		m.ID = a.Inbox[len(a.Inbox)-1].ID + 1
	}
	a.Inbox = slices.DeleteFunc(a.Inbox, func(old Message) bool {
		return old.Kind == m.Kind && old.Path == m.Path && old.Lease == m.Lease && old.Revision == m.Revision && old.Proposal == m.Proposal
	})
	if len(a.Inbox) >= maxInbox {
		// What the list of problems also has gives way first.
		i := slices.IndexFunc(a.Inbox, func(old Message) bool { return old.Kind == kindReservedEdit })
		if i < 0 {
			i = max(0, slices.IndexFunc(a.Inbox, func(old Message) bool { return old.Kind == kindOverwrittenEdit }))
		}
		a.Inbox = slices.Delete(a.Inbox, i, i+1)
	}
	a.Inbox, a.unsaved = append(a.Inbox, m), true
}

// Register makes the actor known in its project. Without a name, it makes one up.
func (b *Book) Register(who Actor, program, model string) (Agent, error) {
	if err := cmp.Or(mayWrite(who.Caller), checkName(who.Name), checkText("program", program), checkText("model", model)); err != nil {
		return Agent{}, err
	}
	b.changing.Lock()
	defer b.changing.Unlock()
	p, err := b.find(who.Project)
	if err != nil {
		return Agent{}, err
	}
	changes := records{}
	b.mu.Lock()
	name := who.Name
	if name == "" {
		name = p.freeName()
	}
	a := cmp.Or(p.agents[name], &agent{Name: name})
	updated := *a
	updated.Program, updated.Model, updated.Active = cmp.Or(program, a.Program), cmp.Or(model, a.Model), b.now()
	changes.put(agentKey(p, name), updated)
	b.mu.Unlock()
	if err := b.save(changes); err != nil {
		return Agent{}, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	a.Program, a.Model, p.agents[name] = updated.Program, updated.Model, a
	a.touch(updated.Active)
	return Agent{name, a.Program, a.Model}, nil
}

// Inbox returns the actor's notices with an id above since. Reading removes none.
func (b *Book) Inbox(who Actor, since int64) (Inbox, error) {
	p, a, err := b.enter(who)
	if err != nil {
		return Inbox{}, err
	}
	b.mu.Lock()
	all := slices.Clone(p.agents[a.Name].Inbox)
	b.mu.Unlock()
	inbox := Inbox{Messages: []Message{}}
	for _, m := range slices.Backward(all) {
		// A token may have been given the name of an agent that saw more.
		isPattern := m.Kind == kindForcedRelease
		if m.ID > since && (!isPattern && who.Sees(m.Path) || isPattern && textWithin(who.Caller, m.Path)) {
			inbox.Messages = append(inbox.Messages, m)
		}
	}
	return inbox, nil
}

// Touch counts a call that has nothing to do with leases as the agent's activity.
func (b *Book) Touch(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.projects {
		if a := p.agents[name]; a != nil {
			a.touch(b.now())
		}
	}
}

// enter finds the actor, and counts the call as its activity.
func (b *Book) enter(who Actor) (*project, *agent, error) {
	p, err := b.find(who.Project)
	if err != nil {
		return nil, nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.agents[who.Name] == nil && who.Token {
		p.agents[who.Name] = &agent{Name: who.Name}
	}
	a := p.agents[who.Name]
	switch {
	case who.Name == "":
		return nil, nil, refuse(engine.CodeInvalidRequest, "agent_name is needed; register_agent gives you one")
	case a == nil:
		return nil, nil, refuse(engine.CodeNotFound, "agent %.200q was not found in project %q; register it there with register_agent", who.Name, p.Slug)
	}
	a.touch(b.now())
	return p, a, nil
}

func checkName(name string) error {
	if len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) ||
		name != strings.TrimSpace(name) || strings.EqualFold(name, engine.ByDisk) {
		return refuse(engine.CodeInvalidRequest, "%.200q cannot be an agent's name; give one line of up to %d bytes other than %q, or none to have one made up", name, maxName, engine.ByDisk)
	}
	return nil
}

func checkText(what, text string) error {
	if len(text) > maxText {
		return refuse(engine.CodeInvalidRequest, "%s is longer than %d bytes; shorten it", what, maxText)
	}
	return nil
}

func (p *project) freeName() string {
	first := strings.Fields("Amber Brisk Calm Dusky Early Fleet Green Hazel Ivory Keen Lunar Misty Olive Quiet Rusty Tawny")
	second := strings.Fields("Alder Badger Cedar Dunlin Egret Fern Heron Ibis Juniper Lark Marten Newt Otter Plover Rowan Wren")
	base := first[rand.IntN(len(first))] + second[rand.IntN(len(second))]
	name := base
	for n := 2; p.agents[name] != nil; n++ {
		name = fmt.Sprint(base, n)
	}
	return name
}
