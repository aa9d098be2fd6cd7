package main

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// warnOfIdleGlobs tells of each glob that matches nothing. It may be meant for
// files to come, but a mistyped --deny hides nothing.
func (a *app) warnOfIdleGlobs(served []vaults.Info, allow, deny []string) {
	if len(allow)+len(deny) == 0 {
		return
	}
	paths := pathsIn(served)
	matches := func(glob string) bool { return slices.ContainsFunc(paths, engine.Caller{Allow: []string{glob}}.Sees) }
	escaper := strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	check := func(flag string, globs []string) {
		for _, glob := range globs {
			if matches(glob) {
				continue
			}
			remedy := "a glob starts at the vault's root"
			near := []string{glob + ".md", escaper.Replace(glob), escaper.Replace(glob) + ".md", "**/" + glob, "**/" + glob + ".md"}
			if i := slices.IndexFunc(near, matches); i >= 0 {
				remedy = "if you meant '" + near[i] + "', revoke the token and make it again"
			}
			a.warn("--%s '%s' matches no file in the daemon's vaults; %s", flag, glob, remedy)
		}
	}
	check("allow", allow)
	check("deny", deny)
}

// pathsIn lists files and folders from the disk, since with no daemon no vault is open.
func pathsIn(served []vaults.Info) (paths []string) {
	for _, v := range served {
		_ = fs.WalkDir(os.DirFS(v.Path), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || path == ".": // what cannot be read matches nothing
			case !strings.HasPrefix(entry.Name(), "."):
				paths = append(paths, path)
			case entry.IsDir():
				return fs.SkipDir
			}
			return nil
		})
	}
	return paths
}
