//go:build unix && !linux

package watcher

import (
	"sync"
	"syscall"
)

// descriptors is shared by every Watcher, as the limit is the process's. Half of
// that is left to the rest of the program.
var descriptors = sync.OnceValue(func() *descriptorPool {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return &descriptorPool{limit: 128}
	}
	return &descriptorPool{limit: int(min(limit.Cur, 1<<20) / 2)}
})

func realSystem() system {
	return system{open: openFsnotify, inspect: inspect, descriptors: descriptors()}
}

func explainWatch(err error) (cause, remedy string) { return err.Error(), "" }

func explainOpen(err error) (cause, remedy string) { return err.Error(), "" }
