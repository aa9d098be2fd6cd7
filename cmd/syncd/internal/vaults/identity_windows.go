package vaults

import (
	"os"
	"syscall"
)

// identify returns the zero identity if it cannot tell.
func identify(dir string) identity {
	f, err := os.Open(dir)
	if err != nil {
		return identity{}
	}
	defer f.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &info) != nil {
		return identity{}
	}
	return identity{Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), Born: info.CreationTime.Nanoseconds()}
}
