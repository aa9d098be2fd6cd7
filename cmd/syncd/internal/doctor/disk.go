package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const lowSpace = 256 << 20

// existing returns dir, or the nearest folder above it that exists.
func existing(dir string) string {
	for {
		if _, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

func quote(path string) string { return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'" }

func state(dir string) Finding {
	if err := writable(existing(dir)); err != nil {
		return Finding{"state", fmt.Sprintf("cannot write in %s: %v", existing(dir), err), "Make it a folder of your own, or choose another with --state."}
	}
	if info, err := os.Stat(dir); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return Finding{"state", "other users can look into " + dir + ", which holds your notes' text", "Run: chmod 700 " + quote(dir)}
	}
	return Finding{"state", dir, ""}
}

// location finds a state directory that another program copies while the stores write to it.
func location(state string, vaults []string) Finding {
	const remedy = "Stop the daemon, move the folder to a place that is not synced, and name it with --state or in the config file."
	for dir := state; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.Contains(vaults, dir) {
			return Finding{"location", "the state directory is inside the vault " + dir, remedy}
		}
		if tool := syncTool(dir); tool != "" {
			return Finding{"location", fmt.Sprintf("the state directory is inside %s, which %s syncs", dir, tool), remedy}
		}
	}
	return Finding{"location", "the state directory is in no synced folder", ""}
}

func syncTool(dir string) string {
	switch name := filepath.Base(dir); {
	case name == "Mobile Documents" || name == "iCloudDrive":
		return "iCloud"
	case name == "CloudStorage":
		return "a cloud drive"
	case name == "My Drive":
		return "Google Drive"
	case name == "OneDrive" || strings.HasPrefix(name, "OneDrive - "):
		return "OneDrive"
	}
	// Dropbox's ".dropbox" is no sign: the home folder has one too.
	tools := map[string]string{".stfolder": "Syncthing", ".dropbox.cache": "Dropbox", ".nextcloudsync.log": "Nextcloud", ".sync_*.db": "Nextcloud"}
	for pattern, tool := range tools {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return tool
		}
	}
	return ""
}

func space(dir string) Finding {
	free, err := freeSpace(existing(dir))
	switch {
	case err != nil:
		return Finding{"space", fmt.Sprintf("cannot measure the disk of %s: %v", dir, err), "Check that the disk is mounted."}
	case free < lowSpace:
		return Finding{"space", fmt.Sprintf("only %d MiB free for %s", free>>20, dir), "Free some space: on a full disk, writes are refused."}
	}
	return Finding{"space", fmt.Sprintf("%.1f GiB free for %s", float64(free)/(1<<30), dir), ""}
}

// vault checks a vault's permissions, and counts the folders that need a watch.
func vault(ctx context.Context, dir string) (finding Finding, folders int) {
	var denied []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == dir:
			return err
		case err != nil:
			denied = append(denied, path)
		case path != dir && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			folders++
		case entry.Type().IsRegular() && readable(path) != nil:
			denied = append(denied, path)
		}
		return ctx.Err()
	})
	switch {
	case err != nil:
		return Finding{"vault", err.Error(), cmp.Or(privacyRemedy(dir, err), "Mount it, or correct its path or permissions.")}, folders
	case len(denied) > 0:
		return Finding{"vault", fmt.Sprintf("cannot read %s (%d such in all)", denied[0], len(denied)), readRemedy(dir)}, folders
	case writable(dir) != nil:
		return Finding{"vault", dir + " can be read but not written", ""}, folders
	}
	return Finding{"vault", dir + " can be read and written", ""}, folders
}

func readRemedy(dir string) string {
	if runtime.GOOS == "windows" {
		return "In the Security tab of the folder's properties, let your account read all of " + dir + "."
	}
	return "Run: chmod -R u+rX " + quote(dir)
}

// inotify wants half of the watches left over, since editors and sync tools share the limit.
func inotify(proc string, folders int) []Finding {
	data, err := os.ReadFile(filepath.Join(proc, "sys/fs/inotify/max_user_watches"))
	if err != nil {
		return nil
	}
	limit, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	finding := Finding{"inotify", fmt.Sprintf("the limit is %d watches, and the vaults need %d", limit, folders), ""}
	if folders > limit/2 {
		finding.Remedy = fmt.Sprintf("Raise it, or folders will be polled: sudo sysctl fs.inotify.max_user_watches=%d", max(524288, 4*folders))
	}
	return []Finding{finding}
}
