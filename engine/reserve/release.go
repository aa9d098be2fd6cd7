package reserve

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve/internal/glob"
)

// Selection picks among an agent's own leases. With both lists nil it picks them all.
type Selection struct {
	Paths []string // a lease's pattern, or a folder or glob that covers a reserved path
	IDs   []int64
}

// Released counts the leases that a call ended.
type Released struct {
	Released int `json:"released"`
}

// Renewed lists the leases that a call extended.
type Renewed struct {
	Renewed int       `json:"renewed"`
	Leases  []Renewal `json:"file_reservations"`
}

// Renewal is one extended lease.
type Renewal struct {
	ID      int64     `json:"id"`
	Pattern string    `json:"path_pattern"`
	Old     time.Time `json:"old_expires_ts"`
	New     time.Time `json:"new_expires_ts"`
}

// Release ends some of the actor's own leases.
func (b *Book) Release(who Actor, which Selection) (Released, error) {
	var reply Released
	err := b.change(who, "release", func(c *change) error {
		picked, err := c.pick(who, which)
		for _, l := range picked {
			c.leases = append(c.leases, l.ended(c.now, who.Name))
		}
		reply.Released = len(picked)
		return err
	})
	return reply, err
}

// Renew adds seconds to the expiry of some of the actor's own leases.
func (b *Book) Renew(who Actor, which Selection, seconds int64) (Renewed, error) {
	reply := Renewed{Leases: []Renewal{}}
	err := b.change(who, "renew", func(c *change) error {
		if seconds < 1 || seconds > maxTTL {
			return refuse(engine.CodeInvalidRequest, "extend_seconds is %d, but must be at least 1 and at most a year", seconds)
		}
		picked, err := c.pick(who, which)
		for _, l := range picked {
			renewed := *l
			renewed.Expires = l.Expires.Add(time.Duration(seconds) * time.Second)
			if renewed.Expires.Sub(c.now) > 2*maxTTL*time.Second {
				return refuse(engine.CodeInvalidRequest, "reservation %d would last more than two years; renew it nearer to its expiry", l.ID)
			}
			c.leases = append(c.leases, &renewed)
			reply.Leases = append(reply.Leases, Renewal{l.ID, l.Pattern, l.Expires, renewed.Expires})
		}
		reply.Renewed = len(picked)
		return err
	})
	return reply, err
}

func (c *change) pick(who Actor, which Selection) (picked []*lease, err error) {
	all := which.Paths == nil && which.IDs == nil
	if !all && len(which.Paths)+len(which.IDs) == 0 {
		return nil, refuse(engine.CodeInvalidRequest, "the paths or file_reservation_ids given are empty, and nothing was changed; name some that list_file_reservations shows, or for all of yours leave both out or null")
	}
	patterns, err := c.project.parseAll(who.Caller, which.Paths)
	if err != nil {
		return nil, err
	}
	for _, l := range c.held {
		if l.Agent != who.Name || !l.visibleTo(who.Caller) {
			continue
		}
		named := slices.ContainsFunc(patterns, func(p pattern) bool {
			return l.is(p) || !strings.ContainsAny(l.Source, "*?[{") && p.glob.Match(glob.Split(bare(l.Source)))
		})
		if all || named || slices.Contains(which.IDs, l.ID) {
			picked = append(picked, l)
		}
	}
	for _, p := range patterns {
		if p.astray != nil && !slices.ContainsFunc(picked, func(l *lease) bool { return l.is(p) }) {
			return nil, p.astray
		}
	}
	return picked, nil
}

// ForceRelease ends the lease of a holder that has gone stale.
func (b *Book) ForceRelease(who Actor, id int64, note string, notify bool) (Released, error) {
	var reply Released
	err := b.change(who, "force-release", func(c *change) error {
		if err := checkText("note", note); err != nil {
			return err
		}
		known := slices.Concat(c.project.live, c.project.past)
		i := slices.IndexFunc(known, func(l *lease) bool { return l.ID == id && l.visibleTo(who.Caller) })
		if i < 0 {
			return refuse(engine.CodeNotFound, "reservation %d was not found in project %q; list_file_reservations gives the ids", id, c.project.Slug)
		}
		l := known[i]
		if !l.heldAt(c.now) {
			return nil
		}
		if l.Agent != who.Name {
			if err := b.checkStale(c, l); err != nil {
				return err
			}
			if notify {
				c.notify, c.notice = l.Agent, Message{
					Kind: kindForcedRelease, From: who.Name, Path: l.Pattern, Lease: l.ID, Created: c.now,
					Subject: fmt.Sprintf("Released your stale reservation of %s", l.Pattern),
					Body:    strings.TrimSpace(fmt.Sprintf("%s released it because you showed no activity. Reserve it again before you write there. %s", who.Name, note)),
				}
			}
		}
		c.leases, reply.Released = append(c.leases, l.ended(c.now, who.Name)), 1
		return nil
	})
	return reply, err
}

func (b *Book) checkStale(c *change, l *lease) error {
	b.mu.Lock()
	active := c.project.agents[l.Agent].Active
	b.mu.Unlock()
	if stale := active.Add(b.opts.StaleAfter); c.now.Before(stale) {
		err := refuse(engine.CodeReserved, "%s still shows recent activity, so reservation %d stays; it expires at %s, and can be forced from %s if its holder stays idle",
			l.Agent, l.ID, l.Expires.Format(time.RFC3339), stale.Format(time.RFC3339))
		err.Holder, err.Reason, err.Expires = l.Agent, l.Reason, new(l.Expires)
		return err
	}
	return nil
}
