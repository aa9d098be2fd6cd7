package settings

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// Path is a setting that names a file or a folder of the vault.
type Path struct {
	File string // such as ".obsidian/daily-notes.json"
	Key  string
	Path string // a note's may lack ".md"
}

var pathKey = lazy.Regexp(`(?i)template|folder|path|file`)

// pluginsWithPaths say where templates and periodic notes are. Other plugins' data may be
// caches, which name every file.
var pluginsWithPaths = []string{"plugins/periodic-notes/data.json", "plugins/templater-obsidian/data.json"}

// Paths returns the paths that .obsidian/*.json and those plugins name. The workspace's
// open and recent files are not settings. A file that does not parse names nothing,
// to Obsidian either.
func Paths(dir string) (paths []Path) {
	files, _ := os.ReadDir(filepath.Join(dir, ".obsidian")) // most folders have none
	if len(files) == 0 {
		return nil
	}
	names := slices.Clone(pluginsWithPaths)
	for _, f := range files {
		if strings.HasSuffix(f.Name(), ".json") && !strings.HasPrefix(f.Name(), "workspace") && f.Name() != "types.json" {
			names = append(names, f.Name())
		}
	}
	for _, name := range names {
		var settings any
		if _, err := Read(dir, name, &settings); err == nil {
			paths = appendPaths(paths, Path{File: ".obsidian/" + name}, settings)
		}
	}
	return paths
}

func appendPaths(paths []Path, at Path, value any) []Path {
	switch value := value.(type) {
	case string:
		if at.Path = strings.Trim(value, "/"); at.Path != "" && pathKey().MatchString(at.Key) {
			paths = append(paths, at)
		}
	case []any:
		for _, item := range value {
			paths = appendPaths(paths, at, item)
		}
	case map[string]any:
		for _, at.Key = range slices.Sorted(maps.Keys(value)) {
			paths = appendPaths(paths, at, value[at.Key])
		}
	}
	return paths
}
