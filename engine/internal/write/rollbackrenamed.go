package write

import (
	"errors"
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A person may rename a file, or its folder, after a call has changed it and before the call
// is taken back. The file is then known by having the call's bytes at a path that is new to the log.

// hasLeft reports a replacement whose file is no longer at its path.
func (wr *Writer) hasLeft(s history.Step) bool {
	if s.From != "" || s.Old == (history.TextHash{}) || s.New == (history.TextHash{}) {
		return false
	}
	_, err := wr.vault.Lstat(s.Path)
	return fault.IsAbsent(err)
}

// takeBackRenamed reverses replacements, given last first, wherever their files are now.
// One that is not found was deleted, or edited too, or its step was never made.
func (wr *Writer) takeBackRenamed(steps []history.Step) error {
	if len(steps) == 0 {
		return nil
	}
	unlogged, err := wr.unloggedLike(steps)
	if err != nil {
		return err
	}
	renamedTo := map[string]string{}
	for _, s := range steps {
		if twins := unlogged[s.New]; renamedTo[s.Path] == "" && len(twins) > 0 {
			// Of several with these bytes, one that has kept its name is the likeliest.
			i := max(0, slices.IndexFunc(twins, func(path string) bool { return name.Base(path) == name.Base(s.Path) }))
			renamedTo[s.Path] = twins[i]
			unlogged[s.New] = slices.Delete(twins, i, i+1)
		}
		s.Path = renamedTo[s.Path]
		if s.Path == "" {
			continue
		}
		if err := wr.takeBack(s, true); err != nil && !errors.Is(err, vault.ErrChanged) {
			return err
		}
		wr.reconciler.LookAt(s.Path, reconcile.Hint{}, false)
	}
	return nil
}

// unloggedLike returns, by hash, the files that the log does not have at their paths, and
// that are of the same kind as the file of some step.
func (wr *Writer) unloggedLike(steps []history.Step) (map[history.TextHash][]string, error) {
	kinds := map[catalog.Kind]bool{}
	for _, s := range steps {
		kinds[sighting.KindOf(s.Path)] = true
	}
	var mu sync.Mutex
	var paths []string
	err := wr.vault.Walk(wr.env.Open, "", func(path string, info vault.Info, err error) {
		if err == nil && info.Kind == vault.File && !info.Evicted && !vault.IsTemp(path) && kinds[sighting.KindOf(path)] {
			mu.Lock()
			defer mu.Unlock()
			paths = append(paths, path)
		}
	})
	if err != nil {
		return nil, err
	}
	err = wr.history.View(func(t *history.Tx) error {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			head, logged := t.Head(path)
			return logged && !head.Deleted
		})
		return nil
	})
	slices.Sort(paths)
	byHash := map[history.TextHash][]string{}
	for _, path := range paths {
		if hash, err := wr.examiner.Hash(path); err == nil {
			byHash[hash] = append(byHash[hash], path)
		}
	}
	return byHash, err
}
