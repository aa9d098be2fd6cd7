//go:build !linux

package vault

// openDirect gives up: the shortcut needs Linux's openat2.
func (*root) openDirect(string) (file, Info, bool) { return file{}, Info{}, false }
