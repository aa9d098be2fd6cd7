package history

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/name"
)

const (
	day = 24 * time.Hour
	// promised is how long a version that syncd itself replaced is always kept.
	promised = 30 * day
	// fleeting is the lifetime under which a version is taken for an autosave.
	fleeting = 5 * time.Minute
	// unclaimedGrace covers a version that is stored ahead of its change.
	unclaimedGrace = time.Hour
	receiptLife    = day
	// downtimeCredit is how far one start may move history's clock.
	downtimeCredit = time.Hour
)

// Retention bounds what Prune keeps.
type Retention struct {
	MaxAge   time.Duration
	MaxBytes int64
}

// A claim is the strongest reason there is to keep a version.
type claim struct {
	until    time.Time // when it stopped being some file's content
	promised bool
	lasting  bool // it was a file's content for more than a moment
	replaced bool // some file has lost it
	upload   bool // it is an attachment's content now
}

// Prune drops what has outlived the retention. Ages are measured on a clock of
// history's own, which follows the wall clock but gains at most eight times the
// time that really passed, so a wall clock that leaps years ahead drops nothing.
func (s *Store) Prune(r Retention, wall time.Time, passed time.Duration) error {
	var unfinished error // a chain that cannot be stored anew, as on a full disk, stops nothing else
	err := s.Update(func(t *Tx) error {
		t.state.Clock = max(t.state.Clock, min(wall.UnixNano(), t.state.Clock+8*int64(passed)))
		now := time.Unix(0, t.state.Clock)
		claims := t.claims(now)
		unfinished = t.pruneByAge(claims, r, now)
		t.pruneBySize(claims, r)
		t.pruneLog(now.Add(-max(r.MaxAge, promised)))
		t.pruneProposals(now.Add(-promised))
		t.deleteWhere(receiptsBucket, func(_, value []byte) bool {
			var receipt Receipt
			return json.Unmarshal(value, &receipt) != nil || now.Sub(receipt.Time) > receiptLife
		})
		t.deleteWhere(rescuedBucket, func(_, value []byte) bool { return !t.Has(t.decodeRescued(value).Hash) })
		return nil
	})
	if err == nil {
		err = s.sweepFiles(unclaimedGrace)
	}
	return cmp.Or(err, unfinished)
}

func (t *Tx) claims(now time.Time) map[Hash]claim {
	claims := map[Hash]claim{}
	stake := func(h Hash, until time.Time, promise, lasting bool) {
		if t.bucket(versionsBucket).Get(h[:]) == nil {
			return
		}
		c := claims[h]
		if until.After(c.until) {
			c.until = until
		}
		c.promised = c.promised || promise && now.Sub(until) < promised
		c.lasting = c.lasting || lasting
		claims[h] = c
	}
	for c := range t.Since(0) {
		own := c.Marks&Outside == 0
		// Undo merges against what an update wrote, so that is promised too.
		stake(c.Hash, c.Time, own && c.Kind == Updated, false)
		stake(c.Old.Hash, c.Time, own, own || c.Kind == Deleted || c.Time.Sub(c.Old.Time) >= fleeting)
		if old, kept := claims[c.Old.Hash]; kept {
			old.replaced = true
			claims[c.Old.Hash] = old
		}
	}
	for path, h := range t.Heads() {
		if h.Deleted {
			continue
		}
		stake(h.Hash, h.Time, false, true)
		if c, kept := claims[h.Hash]; kept && !name.IsNote(path) && !name.IsCanvas(path) {
			c.upload = true
			claims[h.Hash] = c
		}
	}
	for _, value := range t.from(rescuedBucket, nil) {
		v := t.decodeRescued(value)
		stake(v.Hash, v.Time, true, true)
	}
	for _, in := range t.Intents() {
		for _, step := range in.Steps {
			stake(step.Old, now, true, true)
		}
	}
	return claims
}

// pruneByAge drops the versions that nothing claims, or has claimed for too long.
func (t *Tx) pruneByAge(claims map[Hash]claim, r Retention, now time.Time) error {
	doomed := map[Hash]bool{}
	for key, value := range t.from(versionsBucket, nil) {
		switch c, claimed := claims[Hash(key)]; {
		case c.promised:
		case !claimed && now.Sub(t.decodeStored(value).at) < unclaimedGrace:
		case !claimed || now.Sub(c.until) > r.MaxAge:
			doomed[Hash(key)] = true
		}
	}
	return t.dropAll(doomed)
}

// pruneBySize drops copies of attachments that are still in the vault first, then
// autosaves, and of each kind the oldest. A base goes only after its chain, since
// until then another version would have to be stored whole in its place.
func (t *Tx) pruneBySize(claims map[Hash]claim, r Retention) {
	if t.state.Bytes <= r.MaxBytes {
		return
	}
	var spare []Hash
	var promisedBytes int64
	dependants := t.dependants()
	isPromised := func(h Hash) bool { return claims[h].promised }
	for key, value := range t.from(versionsBucket, nil) {
		h := Hash(key)
		if isPromised(h) || slices.ContainsFunc(dependants[h], isPromised) {
			promisedBytes += t.decodeStored(value).size
		} else if _, claimed := claims[h]; claimed {
			spare = append(spare, h)
		}
	}
	// One deleted film must not cost every note its past.
	limit := max(r.MaxBytes, promisedBytes+r.MaxBytes/2)
	if t.state.Bytes <= limit {
		return
	}
	rank := func(h Hash) int {
		switch c := claims[h]; {
		case c.upload && !c.replaced:
			return 0
		case !c.lasting:
			return 1
		}
		return 2
	}
	slices.SortFunc(spare, func(a, b Hash) int {
		return cmp.Or(rank(a)-rank(b), claims[a].until.Compare(claims[b].until))
	})
	due := map[Hash]bool{} // those whose turn has come
	// Going a tenth under the limit keeps the next save from starting this again.
	for ; len(spare) > 0 && t.state.Bytes > limit-r.MaxBytes/10; spare = spare[1:] {
		h := spare[0]
		if due[h] = true; len(dependants[h]) > 0 {
			continue
		}
		v, _ := t.stored(h)
		t.drop(h)
		dependants[v.base] = slices.DeleteFunc(dependants[v.base], func(d Hash) bool { return d == h })
		if due[v.base] && len(dependants[v.base]) == 0 {
			t.drop(v.base)
		}
	}
}

func (t *Tx) pruneLog(before time.Time) {
	var old []uint64
	for c := range t.Since(0) {
		if !c.Time.Before(before) {
			break
		}
		old = append(old, c.Revision)
	}
	for _, revision := range old {
		t.delete(changesBucket, numberKey(revision))
		t.delete(undosBucket, numberKey(revision))
		t.state.Floor = max(t.state.Floor, revision)
	}
	if len(old) > 0 {
		t.deleteWhere(headsBucket, func(_, value []byte) bool {
			h, _ := t.decodeHead(value)
			return h.Deleted && h.Revision <= old[len(old)-1]
		})
	}
}

// sweepFiles removes version files that a crash or a failure left unlisted, once they are of an age.
func (s *Store) sweepFiles(age time.Duration) error {
	files, err := os.ReadDir(s.versionsDir())
	if err != nil {
		return err
	}
	return s.View(func(t *Tx) error {
		for _, f := range files {
			h, err := hex.DecodeString(strings.TrimSuffix(f.Name(), ".zst"))
			if err != nil || len(h) != len(Hash{}) || t.needsFile(Hash(h)) || t.err != nil {
				continue
			}
			if info, err := f.Info(); err == nil && (age == 0 || time.Since(info.ModTime()) > age) {
				_ = os.Remove(filepath.Join(s.versionsDir(), f.Name()))
			}
		}
		return nil
	})
}
