//go:build unix

package history

import "golang.org/x/sys/unix"

// fileMarks returns what a copy of a file does not share with it.
func fileMarks(path string) ([2]int64, error) {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	return [2]int64{int64(st.Ino), st.Ctim.Nano()}, err
}
