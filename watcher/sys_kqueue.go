//go:build unix && !linux

package watcher

import "syscall"

// descriptorBudget leaves half of the descriptors to the rest of the program.
func descriptorBudget() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 128
	}
	return int(min(limit.Cur, 1<<20) / 2)
}

func explainWatch(err error) (cause, remedy string) { return err.Error(), "" }

func explainOpen(err error) (cause, remedy string) { return err.Error(), "" }
