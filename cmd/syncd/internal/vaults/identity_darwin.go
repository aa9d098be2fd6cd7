package vaults

import "golang.org/x/sys/unix"

// identify returns the zero identity if it cannot tell.
func identify(dir string) identity {
	var st unix.Stat_t
	if unix.Stat(dir, &st) != nil {
		return identity{}
	}
	return identity{Inode: st.Ino, Born: st.Btim.Nano()}
}
