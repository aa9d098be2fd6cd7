package vault

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"
)

const (
	// writerPatience is how long a program that has the file open for writing is
	// given to finish. One that holds it longer is not in the middle of a save.
	writerPatience = 500 * time.Millisecond
	// putBackRounds bounds the chase of an editor that saves in every gap.
	putBackRounds = 8
)

// A swap moves bytes between a target and a temp name beside it. Whatever it
// takes from the target it hashes afterwards, when no editor can reach it, and
// it unlinks only bytes that are ours, the caller's old ones, or kept.
type swap struct {
	folder
	temp, target string
	keep         Keep
	patience     time.Time // when waiting for writers ends
}

// install gives the temp file, which hashes to ours, the target's name.
func (s *swap) install(ours, old Hash) error {
	// Looking first keeps a write that must fail from being seen for a moment.
	err := s.expect(s.target, old)
	if err == nil {
		err = s.exchange(s.temp, s.target)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		if err = s.expect(s.target, old); err == nil {
			if err = s.renameOver(s.temp, s.target); err == nil {
				return nil
			}
		}
	}
	if err != nil {
		s.discard(s.temp)
		return goneIsChanged(err)
	}
	if err := s.expect(s.temp, old); err != nil && !isMissing(err) {
		return s.putBack(ours, err)
	}
	s.discard(s.temp)
	return nil
}

// putBack undoes an exchange that displaced an editor's save, and returns cause.
// If the editor saves again meanwhile, the undoing displaces that newer save in
// turn; so it goes on until what comes out is what it last put in.
func (s *swap) putBack(ours Hash, cause error) error {
	inPlace := ours
	displaced, _ := s.settledHash(s.temp) // zero, which matches no file, if it is unreadable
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
		out, _ := s.settledHash(s.temp)
		done := out == inPlace
		inPlace, displaced = displaced, out
		if done {
			break
		}
	}
	// Until this fsync, a crash can bring the editor's bytes back to the temp
	// name, where RecoverTemp finds them. So its failure loses nothing.
	_ = s.sync()
	if displaced == ours {
		s.discard(s.temp)
		return cause
	}
	return errors.Join(cause, s.rescue())
}

// takeAway removes the target by way of the temp name.
func (s *swap) takeAway(old Hash) error {
	err := s.expect(s.target, old)
	if err == nil {
		err = s.renameOver(s.target, s.temp)
	}
	if err != nil {
		return goneIsChanged(err)
	}
	cause := s.expect(s.temp, old)
	if cause == nil || isMissing(cause) {
		s.discard(s.temp)
		return nil
	}
	err = s.rename(s.temp, s.folder, s.target)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		err = s.rename(s.temp, s.folder, s.target)
	}
	switch {
	case err == nil:
		_ = s.sync() // if a crash undoes the rename, RecoverTemp finds the bytes
		return cause
	case isMissing(err): // its whole folder has been removed
		return cause
	case errors.Is(err, fs.ErrExist): // a still newer save has the name
		return errors.Join(cause, s.rescue())
	}
	return errors.Join(unsynced(err), s.rescue())
}

// rescue removes the temp file once history has its bytes.
func (s *swap) rescue() error {
	if err := s.preserve(s.temp, s.target, s.keep); err != nil {
		return fmt.Errorf("a save made meanwhile waits in %q: %w", s.join(s.temp), err)
	}
	s.discard(s.temp)
	return nil
}

// expect fails with ErrChanged unless base is a file that hashes to want.
func (s *swap) expect(base string, want Hash) error {
	got, err := s.settledHash(base)
	if err == nil && got != want || errors.Is(err, ErrSymlink) || errors.Is(err, ErrNotRegular) {
		return ErrChanged
	}
	return err
}

// settledHash hashes a file once no program has it open for writing: an editor
// that saves in place would otherwise go on writing to a file with no name.
func (s *swap) settledHash(base string) (Hash, error) {
	f, _, err := s.openRegular(base)
	if err != nil {
		return Hash{}, err
	}
	defer f.close()
	for f.hasWriter() {
		if s.patience.IsZero() {
			s.patience = time.Now().Add(writerPatience)
		} else if time.Now().After(s.patience) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return hashFile(f)
}

func (d folder) hash(base string) (Hash, error) {
	f, _, err := d.openRegular(base)
	if err != nil {
		return Hash{}, err
	}
	defer f.close()
	return hashFile(f)
}

func hashFile(f file) (Hash, error) {
	sum, err := hashCopy(io.Discard, struct{ io.Reader }{f})
	if err != nil {
		return Hash{}, err
	}
	return sum, nil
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
