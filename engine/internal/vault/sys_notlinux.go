//go:build !linux

package vault

import "errors"

// rewrite gives up: it needs Linux's leases.
func (*swap) rewrite(Hash) error { return errors.ErrUnsupported }

// openDirect gives up: the shortcut needs Linux's openat2.
func (*root) openDirect(string) (file, Info, bool) { return file{}, Info{}, false }

// namesUnlinked reports whether an unlinked file may keep a name here while it is open.
func (handle) namesUnlinked() bool { return true }
