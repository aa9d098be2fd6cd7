//go:build unix

package kv

import "syscall"

// The errors that say nothing against the database's files.
var (
	diskFullErrors = []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT}
	machineErrors  = []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EROFS, syscall.EACCES}
)
