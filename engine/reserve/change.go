package reserve

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// keepPast is how many ended leases a project lists, and keeps in its archive's
// tree. Older ones are in the archive's history only, so that a call costs the
// same however many came before.
const keepPast = 200

// A change is what one call is about to do.
type change struct {
	project  *project
	now      time.Time
	held     []*lease // those in force now
	counters counters
	leases   []*lease // new, or new versions
	notify   string   // the agent that gets notice, if any
	notice   Message
}

// change lets decide fill in a change, then stores it, shows it and archives it.
func (b *Book) change(who Actor, verb string, decide func(*change) error) error {
	if err := mayWrite(who.Caller); err != nil {
		return err
	}
	p, _, err := b.enter(who)
	if err != nil {
		return err
	}
	return b.changeIn(p, who.Name, verb, decide)
}

func (b *Book) changeIn(p *project, author, verb string, decide func(*change) error) error {
	err := func() error {
		b.changing.Lock()
		defer b.changing.Unlock()
		c := &change{project: p, now: b.now(), counters: b.counters}
		c.held = slices.DeleteFunc(slices.Clone(p.live), func(l *lease) bool { return !l.heldAt(c.now) })
		if err := decide(c); err != nil || len(c.leases) == 0 {
			return err
		}
		return b.commit(c, author, verb)
	}()
	if err == nil {
		b.catchUp(p)
	}
	return err
}

func (b *Book) commit(c *change, author, verb string) error {
	p := c.project
	c.counters.Entry++
	e := entry{Number: c.counters.Entry, ID: rand.Text(), Author: author, Time: c.now}
	e.Message = describe(author, verb, c.leases, "")

	// Expired leases end for good here: a clock that jumps back must not
	// revive one whose paths have just been given away.
	var expired []*lease
	for _, l := range p.live {
		if !l.heldAt(c.now) {
			expired = append(expired, l.ended(l.Expires, ""))
		}
	}
	if expired != nil {
		e.Message = describe(author, verb, c.leases, "\nExpired:\n"+listing(expired))
	}

	changes, live, past := records{}, map[int64]*lease{}, slices.Clone(p.past)
	for _, l := range c.held {
		live[l.ID] = l
	}
	for _, l := range slices.Concat(expired, c.leases) {
		changes.put(leaseKey(p, l.ID), l)
		e.Leases = append(e.Leases, l.Lease)
		if live[l.ID] = l; l.Released != nil {
			delete(live, l.ID)
			past = append(past, l)
		}
	}
	// What has only now ended stays, so that the archive shows how it did.
	for ; len(past) > max(keepPast, len(e.Leases)); past = past[1:] {
		changes[leaseKey(p, past[0].ID)] = nil
		e.Dropped = append(e.Dropped, past[0].ID)
	}
	changes.put(entryKey(p, e.Number), e)
	changes.put(countersKey, c.counters)
	if c.notify != "" {
		b.mu.Lock()
		told := *p.agents[c.notify]
		told.Inbox = slices.Clone(told.Inbox)
		told.deliver(c.notice)
		changes.put(agentKey(p, told.Name), told)
		b.mu.Unlock()
	}
	if err := b.save(changes); err != nil {
		return err
	}

	sorted := slices.SortedFunc(maps.Values(live), func(x, y *lease) int { return cmp.Compare(x.ID, y.ID) })
	b.counters = c.counters
	b.mu.Lock()
	defer b.mu.Unlock()
	p.live, p.past, p.unarchived = sorted, past, append(p.unarchived, e)
	for _, l := range e.Leases {
		if a := p.agents[l.Agent]; l.Released != nil && a.Edited[l.ID] != nil {
			delete(a.Edited, l.ID)
			a.unsaved = true
		}
	}
	if c.notify != "" {
		p.agents[c.notify].deliver(c.notice)
	}
	return nil
}

func describe(author, verb string, leases []*lease, more string) string {
	subject := fmt.Sprintf("file_reservation: %s %s %s", author, verb, leases[0].Pattern)
	if len(leases) > 1 {
		subject += fmt.Sprintf(" (+%d more)", len(leases)-1)
	}
	return subject + "\n\n" + listing(leases) + more
}

func listing(leases []*lease) string {
	var b strings.Builder
	for _, l := range leases {
		fmt.Fprintf(&b, "- %s (#%d, %s)\n", l.Pattern, l.ID, l.Agent)
	}
	return b.String()
}

// catchUp commits the project's entries to its archive, in order. What fails
// stays in the store for the next try.
func (b *Book) catchUp(p *project) {
	p.archiving.Lock()
	defer p.archiving.Unlock()
	b.mu.Lock()
	waiting := p.unarchived
	b.mu.Unlock()
	if len(waiting) == 0 {
		return
	}
	done, err := p.archive.append(waiting, b.opts.Log)
	if err != nil && !p.failing {
		b.opts.Log.Warn("cannot commit to the archive of reservations; the leases hold, and the commit will be made later", "archive", p.archive.dir, "error", err)
	}
	p.failing = err != nil

	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range waiting[:done] {
		b.obsolete = append(b.obsolete, entryKey(p, e.Number))
	}
	p.unarchived = p.unarchived[done:]
}
