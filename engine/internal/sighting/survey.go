package sighting

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A Survey is what a look that nobody has asked for may do, and what it knows.
type Survey struct {
	Latest *catalog.Entry // as for Examine
	Force  bool
	// ReadAttachments allows those that are on this disk to be read.
	ReadAttachments bool
	// Hashed, if set, comes from [Examiner.HashAttachment], and saves reading the file again.
	Hashed *catalog.Entry
	// Lookalike returns a known attachment that has this stat but for its ctime, or nil.
	Lookalike func(catalog.Stat) *catalog.Entry
}

// Survey is Examine that downloads no attachment, and no note that is indexed as it is.
// readLater reports an attachment that is on this disk, and was not allowed to be read.
func (x Examiner) Survey(path string, in Survey) (s *Sighting, readLater bool, err error) {
	known, attachment := in.Latest, KindOf(path) == catalog.Attachment
	if known != nil && !known.IsFile() {
		known = nil
	}
	if (attachment || known != nil) && !x.Vault.Skipped(path, false) {
		switch info, err := x.Vault.Lstat(path); {
		case err != nil || info.Kind != vault.File: // Examine says what that means
		case attachment:
			if e, later := in.unopened(path, known, info); e != nil {
				return &Sighting{Path: path, Entry: e, Force: in.Force}, later, nil
			}
		case info.Evicted && !in.Force && known.Stat.StandIn() == catalog.Stat(info.Stat).StandIn():
			same := *known
			same.Stat = catalog.Stat(info.Stat)
			return &Sighting{Path: path, Entry: &same, SameBytes: true}, false, nil
		}
	}
	s, err = x.Examine(path, in.Latest, in.Force)
	return s, false, err
}

// unopened describes an attachment from its stat, or returns nil if it is to be read now.
func (in Survey) unopened(path string, known *catalog.Entry, info vault.Info) (e *catalog.Entry, readLater bool) {
	stat := catalog.Stat(info.Stat)
	describe := func(hash history.Hash, flags catalog.Flags) *catalog.Entry {
		e := Describe(path, hash, nil)
		e.Stat, e.Flags = stat, flags
		return e
	}
	switch {
	case in.Hashed != nil && in.Hashed.Stat == stat && !in.Force:
		return describe(in.Hashed.Hash, in.Hashed.Flags), false
	case known != nil && !known.Unread() && Vouches(known, info) && !in.Force:
		return describe(known.Hash, known.Flags), false
	case in.ReadAttachments && !info.Evicted:
		return nil, false
	}
	if known == nil {
		known = in.Lookalike(stat) // it may have been moved here
	}
	switch {
	case known == nil || known.Unread() || known.Stat.StandIn() != stat.StandIn():
		return describe(stat.StandIn(), 0), !info.Evicted
	case info.Evicted:
		return describe(known.Hash, known.Flags), false
	}
	return describe(known.Hash, catalog.Racy), true // very likely right, until it has been read
}

// HashAttachment reads a file, and downloads it if need be. It stops when ctx ends.
func (x Examiner) HashAttachment(ctx context.Context, path string) (*catalog.Entry, error) {
	readAt := x.Env.Now()
	f, info, err := x.Vault.OpenFile(path)
	if err != nil {
		return nil, x.orEvicted(path, err)
	}
	defer f.Close()
	hash, err := HashStream(untilDone{ctx, f})
	if err != nil {
		return nil, x.orEvicted(path, err)
	}
	e := Describe(path, hash, nil)
	if e.Stat = catalog.Stat(info.Stat); racy(info.Stat, readAt) {
		e.Flags |= catalog.Racy
	}
	return e, nil
}

// orEvicted blames the failure to read a file on its eviction, if it is evicted.
func (x Examiner) orEvicted(path string, cause error) error {
	if errors.Is(cause, vault.ErrEvicted) || !x.Vault.IsEvicted(path) {
		return cause
	}
	// Only the cause's text is kept, so that it is never taken for a missing file.
	return fmt.Errorf("%w (%s)", vault.ErrEvicted, cause.Error())
}

// An untilDone is a reader that fails once its context has ended.
type untilDone struct {
	ctx context.Context
	r   io.Reader
}

func (u untilDone) Read(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.r.Read(p)
}
