package reserve

import (
	"cmp"
	"slices"
	"time"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve/internal/glob"
)

// A lease's time, and what a renewal adds to it, in seconds.
const (
	DefaultTTL       = 3600
	DefaultExtension = 1800
	minTTL           = 60
	maxTTL           = 365 * 24 * 3600
)

const maxLive = 5000 // leases in one project

// Lease is one agent's hold on one pattern.
type Lease struct {
	ID         int64      `json:"id"`
	Agent      string     `json:"agent"`
	Pattern    string     `json:"path_pattern"`
	Exclusive  bool       `json:"exclusive"`
	Reason     string     `json:"reason"`
	Created    time.Time  `json:"created_ts"`
	Expires    time.Time  `json:"expires_ts"`
	Released   *time.Time `json:"released_ts" doc:"When it was released or expired; null while it is held"`
	ReleasedBy string     `json:"released_by,omitempty" doc:"Absent if it expired"`
}

type lease struct {
	Lease
	Source string `json:"source"`
	glob   *glob.Glob
}

func (l *lease) heldAt(now time.Time) bool { return l.Released == nil && now.Before(l.Expires) }

func (l *lease) visibleTo(c engine.Caller) bool { return within(c, l.Source, l.glob) }

func (l *lease) ended(at time.Time, by string) *lease {
	ended := *l
	ended.Released, ended.ReleasedBy = &at, by
	return &ended
}

// Request asks for leases.
type Request struct {
	Paths     []string // files, folders, or globs with *, ?, [a-z], {a,b} and **
	TTL       int64    // seconds, from 60 to a year
	Exclusive bool     // false lets other shared leases overlap, and stops no write
	Reason    string   // shown to those whom the lease holds up
}

// Grant is what came of a Request.
type Grant struct {
	Granted   []Lease    `json:"granted"`
	Conflicts []Conflict `json:"conflicts"`
}

// Conflict is a pattern that was not granted.
type Conflict struct {
	Path    string   `json:"path"`
	Holders []Holder `json:"holders"`
}

// Holder is a lease that stands in the way.
type Holder struct {
	ID        int64     `json:"id,omitempty" doc:"Absent if the lease reaches outside the caller's scope"`
	Agent     string    `json:"agent"`
	Pattern   string    `json:"path_pattern"`
	Exclusive bool      `json:"exclusive"`
	Expires   time.Time `json:"expires_ts"`
}

// Reserve grants each pattern that conflicts with no other agent's lease.
func (b *Book) Reserve(who Actor, r Request) (Grant, error) {
	grant := Grant{Granted: []Lease{}, Conflicts: []Conflict{}}
	err := b.change(who, "reserve", func(c *change) error {
		switch {
		case len(r.Paths) == 0:
			return refuse(engine.CodeInvalidRequest, `paths is empty; give at least one path or glob, such as "Notes/*.md"`)
		case r.TTL < minTTL || r.TTL > maxTTL:
			return refuse(engine.CodeInvalidRequest, "ttl_seconds is %d, but must be at least %d and at most a year", r.TTL, minTTL)
		}
		patterns, err := c.project.parseAll(who.Caller, r.Paths)
		if err = cmp.Or(err, checkText("reason", r.Reason)); err != nil {
			return err
		}
		budget := glob.Budget(overlapSteps)
		for _, wanted := range patterns {
			if wanted.astray != nil {
				return wanted.astray
			}
			wanted = c.widen(who.Name, wanted)
			if !within(who.Caller, wanted.source, wanted.glob) {
				return refuse(engine.CodeForbidden, "%q reaches outside this token's scope; reserve a file or folder that lies wholly inside it", wanted.typed)
			}
			holders := c.holders(who, wanted, r.Exclusive, &budget)
			switch {
			case budget.Spent():
				return refuse(engine.CodeInvalidRequest, "these patterns are too intricate to compare with those held; send fewer or simpler ones")
			case holders != nil:
				grant.Conflicts = append(grant.Conflicts, Conflict{wanted.typed, holders})
			default:
				grant.Granted = append(grant.Granted, c.grant(who.Name, wanted, r))
			}
		}
		if added := c.counters.Lease - b.counters.Lease; len(c.held)+int(added) > maxLive {
			return refuse(engine.CodeTooLarge, "a project holds up to %d leases; release some, or reserve folders instead of files", maxLive)
		}
		return nil
	})
	if err != nil {
		return Grant{}, err
	}
	return grant, nil
}

func (c *change) holders(who Actor, wanted pattern, exclusive bool, budget *glob.Budget) (holders []Holder) {
	for _, l := range c.held {
		if l.Agent == who.Name || !l.Exclusive && !exclusive || !glob.Overlap(wanted.glob, l.glob, budget) || budget.Spent() {
			continue
		}
		h := Holder{l.ID, l.Agent, l.Pattern, l.Exclusive, l.Expires}
		if !l.visibleTo(who.Caller) {
			h.ID, h.Pattern = 0, wanted.typed
		}
		holders = append(holders, h)
	}
	return holders
}

// widen returns the agent's lease on a pattern in its place, if that covers
// more: "Node.js" after "Node.js/" still means the folder.
func (c *change) widen(agent string, wanted pattern) pattern {
	for _, l := range c.held {
		if l.Agent == agent && l.is(wanted) && l.glob.Includes(wanted.glob) {
			wanted.source, wanted.glob = l.Source, l.glob
		}
	}
	return wanted
}

// grant makes a lease, or extends the one that the agent has on that pattern.
// A lease never comes to cover less.
func (c *change) grant(agent string, wanted pattern, r Request) Lease {
	l := &lease{Lease: Lease{Agent: agent, Pattern: wanted.typed, Created: c.now}}
	if i := slices.IndexFunc(c.held, func(l *lease) bool {
		return l.Agent == agent && l.is(wanted) && wanted.glob.Includes(l.glob)
	}); i >= 0 {
		if *l = *c.held[i]; !l.glob.Includes(wanted.glob) {
			l.Pattern = wanted.typed
		}
	} else {
		c.counters.Lease++
		l.ID = c.counters.Lease
	}
	l.Source, l.glob, l.Exclusive, l.Reason = wanted.source, wanted.glob, r.Exclusive, cmp.Or(r.Reason, l.Reason)
	if expires := c.now.Add(time.Duration(r.TTL) * time.Second); expires.After(l.Expires) {
		l.Expires = expires
	}
	c.leases = append(c.leases, l)
	return l.Lease
}

func (l *lease) is(p pattern) bool {
	return sameSource(l.Source, p.source) || sameSource(l.Pattern, p.typed)
}

// List is a project's leases, oldest first.
type List struct {
	Leases []Lease `json:"file_reservations"`
}

// List returns the leases that are held, and if asked the latest that have ended.
func (b *Book) List(c engine.Caller, projectKey string, includeEnded bool) (List, error) {
	p, err := b.find(projectKey)
	if err != nil {
		return List{}, err
	}
	b.mu.Lock()
	all, now := slices.Concat(p.past, p.live), b.now()
	b.mu.Unlock()
	list := List{Leases: []Lease{}}
	for _, l := range all {
		if l.Released == nil && !l.heldAt(now) {
			l = l.ended(l.Expires, "")
		}
		if (l.Released == nil || includeEnded) && l.visibleTo(c) {
			list.Leases = append(list.Leases, l.Lease)
		}
	}
	slices.SortFunc(list.Leases, func(x, y Lease) int { return cmp.Compare(x.ID, y.ID) })
	return list, nil
}
