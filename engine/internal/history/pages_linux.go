package history

import (
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// ReleasePages takes the store's file out of the process's resident memory. bbolt maps
// it, and a scan reads every path's head, so in time all of it would count. The pages
// stay in the system's cache. A failure only leaves them resident, so none is reported.
func (s *Store) ReleasePages() {
	if !s.swap.TryRLock() {
		return // the file is being replaced
	}
	defer s.swap.RUnlock()
	_ = guard(func() error {
		// bbolt does not move its mapping while a transaction reads.
		return s.db.View(func(tx *bolt.Tx) error {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.db.Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
			return nil
		})
	})
}
