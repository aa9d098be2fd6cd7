package history

import "slices"

// A file that arrives where another was deleted takes that one's past into its own
// lineage, since the two are often one note: an editor's slow save and a git checkout
// both delete a file and make it again. If it then moves on, it carries that past off,
// and the path is left with no head. As often they are two notes, as with "Untitled.md".
// The log cannot tell which, so such a past is found from both paths.

// CarriedOff returns, for a path that has no head, the head of the last deleted file
// whose past was carried off from it, to a path that sees allows.
//
// It reads the whole log, since only a head leads from a path to its changes.
func (t *Tx) CarriedOff(path string, sees func(path string) bool) (Head, bool) {
	// A Forget that is made again must not go on to an earlier file.
	if _, logged := t.Head(path); logged || path == t.state.Forgetting {
		return Head{}, false
	}
	var deletions []Change
	for c := range t.Since(0) {
		switch {
		case c.Kind == Deleted && c.Path == path && t.Has(c.Old.Hash):
			deletions = append(deletions, c)
		case c.Kind == Created: // a file that came back unchanged was not lost
			deletions = slices.DeleteFunc(deletions, func(d Change) bool { return d.Revision == c.Prev && d.Old.Hash == c.Hash })
		}
	}
	for _, d := range slices.Backward(deletions) {
		if carrier, found := t.carrierOf(d); found && sees(carrier) {
			return Head{ID: d.ID, Revision: d.Revision, Deleted: true, Version: d.Old}, true
		}
	}
	return Head{}, false
}

// carrierOf returns a path whose head leads back to a change. None does once the
// change's past is forgotten.
func (t *Tx) carrierOf(change Change) (path string, found bool) {
	leadsBack := map[uint64]bool{change.Revision: true}
	for c := range t.Since(change.Revision) {
		if !leadsBack[c.Prev] && !leadsBack[c.Shadow] {
			continue
		}
		leadsBack[c.Revision] = true
		if head, _ := t.Head(c.Path); head.Revision == c.Revision {
			return c.Path, true
		}
	}
	return "", false
}
