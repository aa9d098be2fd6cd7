package reserve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve/internal/glob"
)

// Every key of the store but its format is laid out here.
const countersKey = "counters"

func projectKey(p *project) string            { return "project/" + p.Slug }
func agentKey(p *project, name string) string { return "agent/" + p.Slug + "/" + name }
func leaseKey(p *project, id int64) string    { return fmt.Sprintf("lease/%s/%019d", p.Slug, id) }
func entryKey(p *project, n int64) string     { return fmt.Sprintf("entry/%s/%019d", p.Slug, n) }

// counters are the last numbers that were given out.
type counters struct {
	Lease int64 `json:"lease"`
	Entry int64 `json:"entry"`
}

// load needs no record but the one at hand, since damage may have taken any other.
func (b *Book) load(found records) {
	_ = json.Unmarshal(found[countersKey], &b.counters) // else they follow from the records
	for _, key := range slices.Sorted(maps.Keys(found)) {
		kind, rest, ok := strings.Cut(key, "/")
		if !ok {
			continue
		}
		slug, _, _ := strings.Cut(rest, "/")
		if b.projects[slug] == nil {
			b.addProject(projectRecord{Slug: slug})
		}
		if err := b.loadRecord(b.projects[slug], kind, found[key]); err != nil {
			b.opts.Log.Warn("passing over a record of the reservations", "key", key, "error", err)
		}
	}
	for _, p := range b.projects {
		slices.SortStableFunc(p.past, func(x, y *lease) int { return x.Released.Compare(*y.Released) })
		for _, l := range p.live {
			if p.agents[l.Agent] == nil {
				p.agents[l.Agent] = &agent{Name: l.Agent, Active: l.Created}
			}
		}
	}
}

func (b *Book) loadRecord(p *project, kind string, value []byte) error {
	switch kind {
	case "project":
		return json.Unmarshal(value, &p.projectRecord)
	case "agent":
		a := &agent{}
		if err := json.Unmarshal(value, a); err != nil {
			return err
		}
		p.agents[a.Name] = a
	case "lease":
		l := &lease{}
		err := json.Unmarshal(value, l)
		if err == nil {
			l.glob, err = glob.Parse(l.Source)
		}
		if err != nil {
			return err
		}
		b.counters.Lease = max(b.counters.Lease, l.ID)
		if l.Released == nil {
			p.live = append(p.live, l)
		} else {
			p.past = append(p.past, l)
		}
	case "entry":
		var e entry
		if err := json.Unmarshal(value, &e); err != nil {
			return err
		}
		b.counters.Entry = max(b.counters.Entry, e.Number)
		p.unarchived = append(p.unarchived, e)
	}
	return nil
}

// save stores changes, along with whatever has changed only in memory. The
// caller holds b.changing.
func (b *Book) save(changes records) error {
	all := records{}
	var saved []*bool
	b.mu.Lock()
	obsolete := len(b.obsolete)
	for _, key := range b.obsolete {
		all[key] = nil
	}
	for _, p := range b.projects {
		if p.unsaved {
			all.put(projectKey(p), p.projectRecord)
			p.unsaved, saved = false, append(saved, &p.unsaved)
		}
		for _, a := range p.agents {
			if a.unsaved {
				all.put(agentKey(p, a.Name), a)
				a.unsaved, saved = false, append(saved, &a.unsaved)
			}
		}
	}
	b.mu.Unlock()
	if maps.Copy(all, changes); len(all) == 0 {
		return nil
	}
	err := b.store.update(all)

	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		b.obsolete = b.obsolete[obsolete:]
		return nil
	}
	for _, unsaved := range saved {
		*unsaved = true
	}
	var code engine.Code
	advice := "try again, and restart syncd if it persists"
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code, advice = engine.CodeDiskFull, "free some space and try again"
	}
	return refuse(cmp.Or(code, engine.CodeInternal), "cannot store reservations: %v; nothing was changed; %s", err, advice)
}
