package watcher

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(dir string) fileSystem {
	var st unix.Statfs_t
	if unix.Statfs(dir, &st) != nil {
		return fileSystem{}
	}
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return fileSystem{countsDirs: true}
	case unix.NFS_SUPER_MAGIC:
		return fileSystem{silent: "NFS"}
	case unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC:
		return fileSystem{silent: "SMB"}
	case unix.FUSE_SUPER_MAGIC:
		return fileSystem{silent: "FUSE"}
	case unix.V9FS_MAGIC:
		return fileSystem{silent: "9P"}
	case unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CODA_SUPER_MAGIC, unix.OCFS2_SUPER_MAGIC:
		return fileSystem{silent: "a cluster's"}
	}
	return fileSystem{}
}

func realSystem() system { return system{open: openFsnotify, inspect: inspect} }

func explainWatch(err error) (cause, remedy string) {
	if errors.Is(err, unix.ENOSPC) {
		return usedUp("the inotify limit", "max_user_watches", 524288)
	}
	return err.Error(), ""
}

func explainOpen(err error) (cause, remedy string) {
	if !errors.Is(err, unix.EMFILE) {
		return err.Error(), ""
	}
	// The one errno stands for two limits.
	f, err := os.Open(os.DevNull)
	if err != nil {
		return "the limit on open files is used up", "ulimit -n 65536"
	}
	f.Close()
	return usedUp("the limit on inotify instances", "max_user_instances", 1024)
}

// inotifyLimit returns 0 if the setting cannot be read.
func inotifyLimit(setting string) int {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/" + setting)
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit
}

func usedUp(what, setting string, advised int) (cause, remedy string) {
	if limit := inotifyLimit(setting); limit > 0 {
		what = fmt.Sprintf("%s (%d)", what, limit)
		advised = max(advised, 2*limit)
	}
	return what + " is used up", fmt.Sprintf("sudo sysctl fs.inotify.%s=%d", setting, advised)
}
