package history

import (
	"os"
	"syscall"
)

// fileMarks returns what a copy of a file does not share with it, unless the tool
// that made it keeps creation times.
func fileMarks(path string) ([2]int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return [2]int64{}, err
	}
	return [2]int64{0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()}, nil
}
