package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is stamped into a release with -X main.version.
var version string

// currentVersion falls back on what the go command recorded, as after go install.
func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "version",
		Short:       "Print the version",
		Args:        cobra.NoArgs,
		Annotations: noVault("it is about the program"),
		RunE: func(*cobra.Command, []string) error {
			system := runtime.GOOS + "/" + runtime.GOARCH
			if a.flags.json {
				return a.printValue(map[string]string{"version": currentVersion(), "go": runtime.Version(), "system": system})
			}
			a.out.Printf("syncd %s (%s, %s)\n", currentVersion(), runtime.Version(), system)
			return nil
		},
	}
}
