package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Forget drops every past version of the file at path, and returns how many
// went. A version that is also in another file's past stays there, and one that was
// a difference from a dropped one is stored anew. So is the whole store then, so
// that no freed page holds what was dropped.
func (s *Store) Forget(path string) (dropped int, err error) {
	err = s.Update(func(t *Tx) error {
		head, _ := t.Head(path)
		own, paths, doomed := map[uint64]bool{}, map[string]bool{path: true}, map[Hash]bool{head.Hash: true}
		for _, c := range t.Lineage(head.Revision) {
			own[c.Revision], paths[c.Path] = true, true
			doomed[c.Hash], doomed[c.Old.Hash] = true, true
		}
		// An earlier Forget cut these off, and may have had to spare their versions.
		for c := range t.Since(0) {
			if c.ID == head.ID {
				doomed[c.Hash], doomed[c.Old.Hash] = true, true
			}
		}
		t.deleteWhere(rescuedBucket, func(key, value []byte) bool {
			from, _, _ := bytes.Cut(key, []byte{0})
			if paths[string(from)] {
				doomed[t.decodeRescued(value).Hash] = true
			}
			return paths[string(from)]
		})
		t.deleteWhere(receiptsBucket, func(_, value []byte) bool { // a reply can hold a diff
			var r Receipt
			return json.Unmarshal(value, &r) != nil || slices.ContainsFunc(r.Paths, func(p string) bool { return paths[p] })
		})
		t.forgetProposals(head.ID, paths)
		// The log also holds the changes of pasts that were forgotten before. No head
		// leads to those, so they spare nothing.
		for _, other := range t.Heads() {
			for _, c := range t.Lineage(other.Revision) {
				if !own[c.Revision] {
					delete(doomed, c.Old.Hash)
				}
			}
		}
		for h := range doomed {
			if t.Has(h) && (h != head.Hash || head.Deleted) {
				dropped++
			}
		}
		if err := t.dropAll(doomed); err != nil {
			return err
		}
		// The log keeps saying that the changes happened, but they lead nowhere.
		head.Revision = 0
		if head.Deleted {
			head = Head{}
		}
		t.SetHead(path, head)
		return nil
	})
	if err != nil {
		return 0, err
	}
	return dropped, s.rewrite()
}

// rewrite replaces the file with a copy of its live records.
func (s *Store) rewrite() error {
	s.writing.Lock()
	defer s.writing.Unlock()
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
