package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/wire"
)

// A chain is one whole version, its base, and the later versions that are stored as
// differences. Each is a difference from the base itself, never from another
// difference. So any version is read in two steps at most, a damaged difference
// costs only itself, and a damaged base costs its chain and no more.
//
// A new version joins the chain of the version that it replaced. It is stored whole,
// and so starts a chain, when that one is full, cannot be read, or has drifted so far
// that its differences together outweigh a whole version.
const (
	chainLimit    = 100      // differences from one base
	leastDiffered = 4 << 10  // a smaller version is always whole: it would save less than a page
	mostDiffered  = 32 << 20 // and so is a larger one, since a difference is worked out in memory
)

// A succession says that one version replaced another.
type succession struct{ old, next Hash }

// Succeed says that next replaces old, so that putting next later in this transaction
// may keep it as a difference. Appending an update says so by itself.
func (t *Tx) Succeed(old, next Version) {
	if next.Size >= leastDiffered && max(next.Size, old.Size) <= mostDiffered {
		t.successions = append(t.successions, succession{old: old.Hash, next: next.Hash})
	}
}

// A chain counts the differences that were ever made from one base.
type chain struct{ count, bytes int64 }

// admits reports whether a difference may join, in place of a whole version of that stored size.
func (c chain) admits(difference []byte, whole int64) bool {
	size := int64(len(difference))
	return difference != nil && c.count < chainLimit && size <= whole/2 && c.bytes+size <= whole
}

func (c chain) with(difference []byte) chain {
	return chain{c.count + 1, c.bytes + int64(len(difference))}
}

func (t *Tx) chain(base Hash) chain {
	r := wire.NewReader(t.get(chainsBucket, base[:]))
	return chain{r.Int(), r.Int()} // zero if there is no record
}

func (t *Tx) setChain(base Hash, c chain) {
	var w wire.Writer
	w.Int(c.count)
	w.Int(c.bytes)
	t.put(chainsBucket, base[:], w)
}

// alike reports whether a version of one size may be a difference from a base of
// another. A much larger base would be kept, and read, for little.
func alike(size, baseSize int) bool {
	return size >= leastDiffered && size <= mostDiffered && baseSize <= 2*size
}

// joinChains turns those of the fresh records into differences that can be, going by
// this transaction's successions. Any trouble leaves a version whole.
func (t *Tx) joinChains(fresh map[Hash]stored) {
	record := func(h Hash) (stored, bool) {
		if v, ok := fresh[h]; ok {
			return v, true
		}
		return t.stored(h)
	}
	chains := map[Hash]chain{}
	for _, s := range t.successions {
		next, isFresh := fresh[s.next]
		_, isBase := chains[s.next]
		if !isFresh || isBase || next.isDifference() {
			continue
		}
		base := s.old
		if old, _ := record(s.old); old.isDifference() {
			base = old.base
		}
		whole, kept := record(base)
		c, counted := chains[base]
		if !counted {
			c = t.chain(base)
		}
		if !kept || whole.isDifference() || base == s.next || c.count >= chainLimit || t.chain(s.next).count > 0 {
			continue
		}
		baseText, baseErr := t.store.unpack(base, whole)
		text, err := t.store.unpack(s.next, next)
		if baseErr != nil || err != nil || !alike(len(text), len(baseText)) {
			continue
		}
		if difference := subtract(text, baseText); c.admits(difference, next.size) {
			fresh[s.next], chains[base] = differing(base, difference, next.at), c.with(difference)
			if next.inFile() {
				t.unlink = append(t.unlink, s.next)
			}
		}
	}
	for _, base := range slices.SortedFunc(maps.Keys(chains), compareHashes) {
		t.setChain(base, chains[base])
	}
}

func differing(base Hash, difference []byte, at time.Time) stored {
	return stored{size: int64(len(base) + len(difference)), at: at, base: base, inline: difference}
}

func compareHashes(a, b Hash) int { return bytes.Compare(a[:], b[:]) }

// unpack returns a whole version of at most mostDiffered bytes, checked against its hash.
func (s *Store) unpack(h Hash, v stored) (text []byte, err error) {
	frame := v.inline
	if v.size > 2*mostDiffered {
		return nil, unreadable(h)
	}
	if v.inFile() {
		if frame, err = os.ReadFile(s.versionFile(h)); errors.Is(err, fs.ErrNotExist) {
			return nil, ErrGone
		} else if err != nil {
			return nil, err
		}
	}
	if text, err = unpacker().DecodeAll(frame, nil); err == nil {
		text, err = verified(text, h)
	}
	if err != nil {
		return nil, unreadable(h)
	}
	return text, nil
}

func unreadable(h Hash) error {
	return fmt.Errorf("%w: version %x cannot be read back", ErrDamaged, h[:6])
}

// baseOf returns the record of a difference's base, unless that is lost.
func (t *Tx) baseOf(v stored) (stored, bool) {
	base, kept := t.stored(v.base)
	return base, kept && !base.isDifference()
}

// dependants returns the versions that are differences from each base.
func (t *Tx) dependants() map[Hash][]Hash {
	dependants := map[Hash][]Hash{}
	for key, value := range t.from(versionsBucket, nil) {
		if v := t.decodeStored(value); v.isDifference() {
			dependants[v.base] = append(dependants[v.base], Hash(key))
		}
	}
	return dependants
}

// dropAll drops versions, and stores anew those that stay and were differences from
// one that goes. A base for whose chain that fails stays, and the error says why.
func (t *Tx) dropAll(doomed map[Hash]bool) (err error) {
	if len(doomed) == 0 {
		return nil
	}
	dependants := t.dependants()
	for h := range doomed {
		staying := slices.DeleteFunc(dependants[h], func(d Hash) bool { return doomed[d] })
		if failure := t.rebase(h, staying); failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		t.drop(h)
	}
	return err
}

// rebase frees differences from their base. The newest becomes the base of the
// others, since it is the last that will expire. Those that damage has made
// unreadable are dropped.
func (t *Tx) rebase(from Hash, staying []Hash) error {
	if len(staying) == 0 {
		return nil
	}
	records := map[Hash]stored{}
	for _, h := range staying {
		records[h], _ = t.stored(h)
	}
	slices.SortFunc(staying, func(a, b Hash) int {
		return cmp.Or(records[b].at.Compare(records[a].at), cmp.Compare(records[b].size, records[a].size))
	})
	var oldBase []byte // if it is lost, no difference from it has the right hash
	if whole, kept := t.baseOf(records[staying[0]]); kept {
		var err error
		if oldBase, err = t.store.unpack(from, whole); err != nil && !errors.Is(err, ErrGone) && !errors.Is(err, ErrDamaged) {
			return err
		}
	}
	t.rebased = true
	var base Packed
	var baseText []byte
	for _, h := range staying {
		text, err := apply(records[h].inline, oldBase, h)
		if err != nil {
			t.drop(h)
			continue
		}
		if baseText != nil && alike(len(text), len(baseText)) {
			if c, difference := t.chain(base.Hash), subtract(text, baseText); c.admits(difference, base.stored) {
				t.setStored(h, differing(base.Hash, difference, records[h].at))
				t.setChain(base.Hash, c.with(difference))
				continue
			}
		}
		if base, err = t.store.Pack(text); err != nil {
			return err
		}
		baseText = text
		t.setStored(h, base.record(records[h].at))
	}
	return nil
}
