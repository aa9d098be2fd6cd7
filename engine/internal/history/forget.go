package history

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Forget drops every past version of the file at path, and returns how many
// went. A version that is also in another file's past stays there, and one that was
// a difference from a dropped one is stored anew. So is the whole store then, so
// that no freed page holds what was dropped.
//
// No version may be on its way in: the file of one that is packed and not yet put is
// taken for what a failed write left. The store [Store.Knows] the path until
// [Store.EndForget], so that a call that fails halfway can be made again.
func (s *Store) Forget(path string) (dropped int, err error) {
	err = s.Update(func(t *Tx) error {
		head, _ := t.Head(path)
		gone, carriedOff := t.CarriedOff(path, func(string) bool { return true })
		past := t.pastOf(path, cmp.Or(gone, head), carriedOff)
		t.forgetRescued(past)
		t.redactReceipts(past)
		t.spareOthers(past)
		if carriedOff { // its carrier may have its id, so only a proposal's path says whose it is
			delete(past.files, gone.ID)
			delete(past.others, gone.ID)
		}
		t.forgetProposals(past)
		for h := range past.versions {
			if t.Has(h) && (h != head.Hash || head.Deleted) {
				dropped++
			}
		}
		// A refused call leaves versions that are of no file. Any may hold this one's text.
		claims := t.claims(time.Time{})
		for key := range t.from(versionsBucket, nil) {
			if _, claimed := claims[Hash(key)]; !claimed {
				past.versions[Hash(key)] = true
			}
		}
		if err := t.dropAll(past.versions); err != nil {
			return err
		}
		// The log keeps saying that the changes happened, but they lead nowhere.
		head.Revision = 0
		if head.Deleted {
			head = Head{}
		}
		t.SetHead(path, head)
		t.state.Forgetting = path
		return nil
	})
	if err != nil {
		return 0, err
	}
	return dropped, errors.Join(s.sweepFiles(0), s.rewrite())
}

// EndForget records that nothing is left to do of the last Forget.
func (s *Store) EndForget() error {
	return s.Update(func(t *Tx) error { t.state.Forgetting = ""; return nil })
}

// Knows reports whether a Forget of a path has work to do, even if no query finds a
// file there: it may be ignored now, only proposed, or half forgotten.
func (s *Store) Knows(path string) (found bool) {
	_ = s.View(func(t *Tx) error { // what cannot be read is not found
		_, logged := t.Head(path)
		found = logged || path != "" && path == t.state.Forgetting ||
			slices.ContainsFunc(t.Proposals(), func(p Proposal) bool { return slices.Contains(p.Paths, path) })
		return nil
	})
	return found
}

// A past is what a Forget is to drop. Another file may have had one of its paths
// before or since, as many have had "Untitled.md", and loses nothing.
type past struct {
	path      string
	paths     map[string]bool // all that it has had
	revisions map[uint64]bool
	files     map[uint64]bool // by id: it, and the deleted ones whose path it took
	others    map[uint64]bool // by id: the other files that exist
	versions  map[Hash]bool
}

func (t *Tx) pastOf(path string, head Head, carriedOff bool) past {
	p := past{
		path: path, paths: map[string]bool{path: true}, revisions: map[uint64]bool{},
		files: map[uint64]bool{head.ID: true}, others: map[uint64]bool{}, versions: map[Hash]bool{head.Hash: true},
	}
	add := func(c Change) {
		p.versions[c.Hash], p.versions[c.Old.Hash] = true, true
		p.paths[c.Path], p.paths[cmp.Or(c.From, c.Path)] = true, true
	}
	for _, c := range t.Lineage(head.Revision) {
		p.revisions[c.Revision], p.files[c.ID] = true, true
		add(c)
	}
	if carriedOff { // later changes with its id are its carrier's
		return p
	}
	// An earlier Forget cut these off, and may have had to spare their versions.
	for c := range t.Since(0) {
		if c.ID == head.ID {
			add(c)
		}
	}
	return p
}

// spareOthers takes out of a past the versions that other files have had too. The log
// also holds the changes of pasts that were forgotten before. No head leads to those,
// so they spare nothing.
func (t *Tx) spareOthers(p past) {
	for path, other := range t.Heads() {
		if path != p.path && !other.Deleted {
			p.others[other.ID] = true
		}
		for _, c := range t.Lineage(other.Revision) {
			if !p.revisions[c.Revision] {
				delete(p.versions, c.Old.Hash)
			}
		}
	}
}

// forgetRescued adds to a past what was rescued from its paths, but for what was
// rescued from a former one while another file had it.
func (t *Tx) forgetRescued(p past) {
	touching := map[string][]Change{}
	for c := range t.Since(0) {
		for _, path := range [...]string{c.Path, c.From} {
			if p.paths[path] && path != p.path {
				touching[path] = append(touching[path], c)
			}
		}
	}
	wasOthers := func(path string, at time.Time) bool {
		for _, c := range slices.Backward(touching[path]) {
			if !c.Time.After(at) {
				return c.Path == path && !p.files[c.ID]
			}
		}
		return false
	}
	t.deleteWhere(rescuedBucket, func(key, value []byte) bool {
		from, _, _ := bytes.Cut(key, []byte{0})
		v := t.decodeRescued(value)
		own := p.paths[string(from)] && !wasOthers(string(from), v.Time)
		if own {
			p.versions[v.Hash] = true
		}
		return own
	})
}

// rewrite replaces the file with a copy of its live records.
func (s *Store) rewrite() error {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	s.swap.Lock()
	defer s.swap.Unlock()
	fresh := s.file() + ".new"
	if err := os.RemoveAll(fresh); err != nil {
		return err
	}
	defer os.Remove(fresh)
	db, err := openBolt(fresh)
	if err != nil {
		return err
	}
	if err := errors.Join(guard(func() error { return bolt.Compact(db, s.db, 16<<20) }), db.Close()); err != nil {
		return classify(err)
	}
	if err := s.db.Close(); err != nil {
		return err
	}
	renamed := rename(fresh, s.file())
	return errors.Join(renamed, s.openFile())
}
