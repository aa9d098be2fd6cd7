//go:build !linux

package vault

// openDirect gives up: the shortcut needs Linux's openat2.
func (*root) openDirect(string) (file, Info, bool) { return file{}, Info{}, false }

// namesUnlinked reports whether an unlinked file may keep a name here while it is open.
func (handle) namesUnlinked() bool { return true }
