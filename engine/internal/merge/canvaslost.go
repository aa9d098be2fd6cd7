package merge

import (
	"cmp"
	"maps"
	"slices"
)

// A slot is one thing that a write can change in a canvas: a field of an item, or,
// with no field, whether the item is there.
type slot struct {
	item  itemID
	field string
}

// present is the value of an item's own slot while the canvas has the item.
const present = "present"

func (c *canvas) value(s slot) string {
	if s.field == "" && c.items[s.item] != nil {
		return present
	}
	return c.items[s.item][s.field]
}

// A change is what one write did to one slot.
type change struct {
	slot
	before, after string // empty for typed text, which has lines instead
	lines         *Trace
	content       mark // of an added item, in [canvas.says]
}

// changesOf lists what a write did. An item that came or went is one change.
func changesOf(before, after *canvas) (changes []change) {
	for id := range before.items {
		if after.items[id] == nil {
			changes = append(changes, change{slot: slot{item: id}, before: present})
		}
	}
	for id, now := range after.items {
		old := before.items[id]
		if old == nil {
			content := now.content()
			changes = append(changes, change{slot: slot{item: id}, after: present, content: mark{content, before.says[content], after.says[content]}})
			continue
		}
		fields := maps.Clone(old)
		maps.Copy(fields, now)
		for field := range fields {
			switch s := (slot{id, field}); {
			case old[field] == now[field]:
			case isTyped(field):
				changes = append(changes, change{slot: s, lines: NewTrace(NewText(old[field]), NewText(now[field]))})
			default:
				changes = append(changes, change{slot: s, before: old[field], after: now[field]})
			}
		}
	}
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.item.list, b.item.list), cmp.Compare(a.item.id, b.item.id), cmp.Compare(a.field, b.field))
	})
	return changes
}

// standsIn reports whether a canvas has what a change without lines left.
func (ch change) standsIn(c *canvas) bool {
	pasted := ch.content.text != "" && c.says[ch.content.text] > ch.content.before
	return c.value(ch.slot) == ch.after || pasted
}

// A slotLog is the changes of one slot, oldest first, with the index of each one's write.
type slotLog struct {
	changes []change
	writes  []int
}

// lostOfCanvas is [Lost] for a canvas. A write is lost if two thirds of its changes
// are. A slot of which the save tells nothing does not count either way.
func lostOfCanvas(writes []*Trace, last, save *canvas) (losses []Loss) {
	var slots []slot // an item's own slot comes before its fields, if a write added it
	logs := map[slot]slotLog{}
	for i, w := range writes {
		for _, ch := range w.changes {
			log, known := logs[ch.slot]
			if !known {
				slots = append(slots, ch.slot)
			}
			logs[ch.slot] = slotLog{append(log.changes, ch), append(log.writes, i)}
		}
	}
	j := canvasJudge{last: last, save: save, neverSeen: map[itemID]bool{}}
	held, gone, within := make([]int, len(writes)), make([]int, len(writes)), make([]int, len(writes))
	for _, s := range slots {
		log := logs[s]
		lost, known := j.lostOf(log.changes)
		if !known {
			continue
		}
		for i, w := range log.writes {
			// A value that a later write replaced is not held, though it is no loss either.
			stood := i == len(log.writes)-1 || log.changes[i].lines != nil
			if stood && !slices.ContainsFunc(lost, func(l Loss) bool { return l.Write == i }) {
				held[w]++
			}
		}
		for _, loss := range lost {
			w, later := log.writes[loss.Write], -1
			if loss.Within >= 0 {
				later = log.writes[loss.Within]
			}
			if gone[w] > 0 && within[w] != later {
				later = -1 // no one write had rewritten all of it
			}
			gone[w], within[w] = gone[w]+1, later
		}
	}
	for w := range writes {
		if gone[w] > 0 && gone[w] >= 2*held[w] {
			losses = append(losses, Loss{Write: w, Within: within[w]})
		}
	}
	return losses
}

// A canvasJudge compares one save of a canvas with the writes before it.
type canvasJudge struct {
	last, save *canvas
	neverSeen  map[itemID]bool // the items that a write added and the save lost
	work       int             // see maxWordWork
}

// lostOf returns which of one slot's changes the save has lost. That is not known if
// the person has deleted the item, or given the field a value that it never had:
// they may have started from any version.
func (j *canvasJudge) lostOf(changes []change) (lost []Loss, known bool) {
	newest := changes[len(changes)-1]
	s := newest.slot
	switch {
	case s.field != "" && j.neverSeen[s.item]:
		for i := range changes {
			lost = append(lost, Loss{Write: i, Within: -1})
		}
		return lost, true
	case s.field != "" && (j.save.items[s.item] == nil || j.last.items[s.item] == nil):
		return nil, false
	case newest.lines != nil:
		lines := judge{last: NewText(j.last.value(s)), save: NewText(j.save.value(s)), work: j.work, bags: map[string]bag{}}
		for _, ch := range changes {
			lines.writes = append(lines.writes, ch.lines)
		}
		lost = lines.losses()
		j.work = lines.work
		return lost, true
	case newest.standsIn(j.save):
		return nil, true
	}
	// The save has an older value, so it lost every change since the slot last had that.
	later := -1
	for i, ch := range slices.Backward(changes) {
		lost, later = append(lost, Loss{Write: i, Within: later}), i
		if ch.before == j.save.value(s) {
			if s.field == "" && ch.after == present {
				j.neverSeen[s.item] = true
			}
			return lost, true
		}
	}
	return nil, false
}

// returnsToCanvas is [Trace.Returns] for a canvas.
func (t *Trace) returnsToCanvas(from, to *canvas) bool {
	back, missing := 0, 0
	for _, ch := range t.changes {
		if ch.lines == nil {
			if !ch.standsIn(to) {
				missing++
			} else if !ch.standsIn(from) {
				back++
			}
			continue
		}
		if now := NewText(to.value(ch.slot)); ch.lines.Returns(NewText(from.value(ch.slot)), now) {
			back++
		} else if slices.ContainsFunc(ch.lines.evidence(), func(m mark) bool { return !m.standsIn(ch.lines.countsOf(now)) }) {
			missing++
		}
	}
	return back > missing
}
