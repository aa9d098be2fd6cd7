package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// putBackRounds bounds the chase of an editor that saves in every gap.
const putBackRounds = 8

// A swap moves bytes between a target and a temp name beside it. It starts only
// when no program seems to be writing the target. Whatever it takes from the target
// it inspects afterwards, when no editor can find it by name, and it unlinks only
// bytes that are ours, the caller's old ones, or kept. What it unlinks stays open
// for a while (displaced.go), in case a program that nobody saw still writes to it.
type swap struct {
	folder
	temp, target string
	keep         Keep
	deadline     time.Time // when waiting for writers ends
}

// install gives the temp file, which hashes to ours, the target's name.
func (s *swap) install(ours, old Hash) error {
	draft, _ := s.lstat(s.temp)
	err := s.exchangeIn(ours, old)
	if errors.Is(err, errors.ErrUnsupported) {
		err = s.rewrite(old)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		err = s.overwrite(old)
	}
	if err == nil {
		s.v.own.add(s.join(s.target), draft.Stat)
	}
	return err
}

// exchangeIn leaves the temp file alone only if it fails with errors.ErrUnsupported.
func (s *swap) exchangeIn(ours, old Hash) error {
	// Looking first keeps a write that must fail from being seen for a moment.
	before, err := s.expectTarget(old)
	if err == nil {
		before.close()
		err = s.exchange(s.temp, s.target)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return err
	} else if err != nil {
		s.discard(s.temp)
		return goneIsChanged(err)
	}
	out, err := s.expect(s.temp, old)
	if err != nil && !isMissing(err) {
		return s.putBack(ours, version{old, before.stat.Size}, err)
	}
	s.retire(out)
	return nil
}

// overwrite is install where two names cannot be exchanged. Windows refuses the rename
// while any program holds the target, which may be saving it, so each try checks anew.
func (s *swap) overwrite(old Hash) error {
	err := whileHeld(func() error {
		current, err := s.expectTarget(old)
		if err != nil {
			return err
		}
		lastCheck := s.stillHas(current.stat)
		if !keepsDisplaced {
			current.close()
			current = nil
		}
		if err = s.renameOverOnce(s.temp, s.target, lastCheck); err != nil {
			current.close()
			return err
		}
		s.v.displaced.add(s.join(s.target), current)
		return nil
	})
	if err != nil {
		s.discard(s.temp)
	}
	return goneIsChanged(err)
}

// stillHas returns the last check before a rename over the target: that no save has
// changed it, or taken its name, since it began to be hashed.
func (s *swap) stillHas(stat Stat) func() error {
	return func() error {
		now, err := s.lstat(s.target)
		if err == nil && now.Stat != stat {
			return ErrChanged
		}
		return err
	}
}

// putBack undoes an exchange that displaced an editor's save, and returns cause.
// If the editor saves again meanwhile, the undoing displaces that newer save in
// turn; so it goes on until what comes out is what it last put in. If what then has
// the name was saved on top of ours, the write stands, and putBack returns nil.
func (s *swap) putBack(ours Hash, old version, cause error) error {
	draft, _ := s.lstat(s.target)
	inPlace, oursStands := ours, true
	displaced, _ := s.inspect(s.temp) // nil if it is unreadable
	for round := range putBackRounds {
		err := s.exchange(s.temp, s.target)
		if err != nil && !isMissing(err) {
			err = s.exchange(s.temp, s.target)
		}
		if isMissing(err) {
			break // the editor has since removed or renamed the target
		} else if err != nil {
			if round == 0 {
				cause = unsynced(err) // our bytes stay, and the editor's go to history
			}
			break
		}
		out, _ := s.inspect(s.temp)
		done := out.sum() == inPlace
		inPlace, oursStands = displaced.sum(), !oursStands
		displaced.close()
		displaced = out
		if done {
			if oursStands {
				cause = nil
			}
			break
		}
	}
	// Until this fsync, a crash can bring the editor's bytes back to the temp
	// name, where RecoverTemp finds them. So its failure loses nothing.
	_ = s.sync()
	if displaced.sum() == ours {
		s.retire(displaced)
		return s.busyOr(cause)
	}
	if !oursStands {
		old = version{ours, draft.Stat.Size}
	}
	err := s.rescue(displaced, old)
	if err != nil && cause == nil {
		return unsynced(err)
	}
	return errors.Join(s.busyOr(cause), err)
}

// busyOr turns ErrBusy into ErrChanged if the program that opened the target in
// the gap finishes in time, so that the write is tried again.
func (s *swap) busyOr(cause error) error {
	if errors.Is(cause, ErrBusy) && !errors.Is(s.awaitWriters(s.target, s.deadline), ErrBusy) {
		return ErrChanged
	}
	return cause
}

// takeAway removes the target by way of the temp name.
func (s *swap) takeAway(old Hash) error {
	before, err := s.expectTarget(old)
	if err == nil {
		before.close()
		err = s.renameOver(s.target, s.temp)
	}
	if err != nil {
		return goneIsChanged(err)
	}
	out, cause := s.expect(s.temp, old)
	if cause == nil || isMissing(cause) {
		s.retire(out)
		return nil
	}
	err = s.rename(s.temp, s.folder, s.target)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		err = s.rename(s.temp, s.folder, s.target)
	}
	switch {
	case err == nil:
		_ = s.sync() // if a crash undoes the rename, RecoverTemp finds the bytes
		return s.busyOr(cause)
	case isMissing(err): // its whole folder has been removed
		return cause
	case !errors.Is(err, fs.ErrExist): // else a still newer save has the name
		cause = unsynced(err)
	}
	out, _ = s.inspect(s.temp)
	err = s.rescue(out, version{old, before.stat.Size})
	return errors.Join(s.busyOr(cause), err)
}

// retire unlinks the temp file, whose bytes nobody needs, and keeps it open.
func (s *swap) retire(f *inspected) {
	if !keepsDisplaced {
		f.close()
		f = nil
	}
	s.discard(s.temp)
	s.v.displaced.add(s.join(s.target), f)
}

// rescue retires the temp file once history has its bytes. They are a save made on
// top of base, so they count as written late, and are put back or reported.
func (s *swap) rescue(f *inspected, base version) error {
	if err := s.preserve(s.temp, s.target, s.keep); err != nil {
		f.close()
		return fmt.Errorf("a save made meanwhile waits in %q: %w", s.join(s.temp), err)
	}
	if f != nil && f.hash != base.hash {
		f.hash, f.stat = base.hash, Stat{Size: base.size}
	}
	s.retire(f)
	return nil
}

// expectTarget is expect for the target, once its writers have finished.
func (s *swap) expectTarget(want Hash) (*inspected, error) {
	if s.deadline.IsZero() {
		s.deadline = time.Now().Add(writerPatience)
	}
	for {
		if err := s.awaitWriters(s.target, s.deadline); errors.Is(err, ErrBusy) {
			return nil, err
		}
		f, err := s.expect(s.target, want)
		if !errors.Is(err, ErrBusy) || time.Now().After(s.deadline) {
			return f, err
		}
	}
}

// expect returns the file at base, open. It fails with ErrBusy if a program has it
// open for writing, and with ErrChanged unless it is a file that hashes to want.
func (s *swap) expect(base string, want Hash) (*inspected, error) {
	f, err := s.inspect(base)
	switch {
	case errors.Is(err, ErrSymlink), errors.Is(err, ErrNotRegular):
		return nil, ErrChanged
	case err != nil:
		return nil, err
	case f.writers == someWriters:
		err = ErrBusy
	case f.hash != want:
		err = ErrChanged
	default:
		return f, nil
	}
	f.close()
	return nil, err
}

// preserve hands the bytes in temp to keep, as a version of target.
func (d folder) preserve(temp, target string, keep Keep) error {
	if keep == nil {
		return errors.New("there is no history to keep displaced text in")
	}
	f, _, err := d.openRegular(temp)
	if err != nil {
		return err
	}
	defer f.close()
	return keep(d.join(target), f)
}
