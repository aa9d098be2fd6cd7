package mcpserver_test

import (
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
)

func TestALeadingNameIsAFolderBeforeItIsAProject(t *testing.T) {
	files := map[string]string{"Work/Log.md": "log", "My Home/Log.md": "log", "Vault/Log.md": "log", "Drafts/Own.md": "own"}
	_, c := start(t, files, func(cfg *config.Config, _ *daemon.Options) {
		for _, name := range []string{"work", "my-home", "play"} {
			cfg.Vaults = append(cfg.Vaults, config.Vault{Name: name, Path: t.TempDir()})
		}
	})
	for _, project := range []string{"work", "my-home", "play"} {
		c.call("write_note", args{"project": project, "title": "Plan", "directory": "Drafts", "content": "x"})
	}
	for _, head := range []string{"Work", "work", "memory://work", "my-home"} {
		c.refused("delete_note", args{"identifier": head + "/Drafts/Plan"}, "not_found")
		c.refused("delete_note", args{"identifier": head + "/Drafts", "is_directory": true}, "not_found")
	}
	// The folder "play" may be one that this same call has just deleted.
	c.refused("delete_note", args{"identifier": "play/Drafts", "is_directory": true}, `project="play"`)
	c.refused("delete_note", args{"identifier": "Vault/Drafts", "is_directory": true}, `project="vault"`)
	c.refused("move_note", args{"identifier": "Vault/Drafts/Own", "destination_folder": "/"}, `project="vault"`)

	for _, id := range []string{"vault/Drafts/Own", "vault/Vault/Log", "play/Drafts/Plan"} {
		c.call("read_note", args{"identifier": id})
		c.call("edit_note", args{"identifier": id, "operation": "append", "content": "x"})
	}
	c.call("delete_note", args{"identifier": "work/Drafts", "project": "work", "is_directory": true})
	for _, id := range []string{"memory://vault/Drafts/Own", "vault/Vault/Log", "play/Drafts/Plan"} {
		c.call("delete_note", args{"identifier": id})
	}
}

func TestAFolderIsNeverTakenForItsNamesake(t *testing.T) {
	s, c := start(t, map[string]string{"Projects.md": "index", "Projects/Plan.md": "plan", "Ideas.md": "ideas"})
	c.refused("delete_note", args{"identifier": "Projects/"}, "is_directory")
	c.refused("move_note", args{"identifier": "Ideas/", "destination_path": "Old"}, "as a folder")
	c.refused("move_note", args{"identifier": "Projects", "is_directory": true, "destination_path": "Old.md"}, "as a folder")
	for _, blank := range []string{"", " "} {
		c.refused("move_note", args{"identifier": "Projects/Plan", "destination_folder": blank}, `"/"`)
	}
	s.Do("DELETE /v1/notes/Projects/", nil).WantProblem(400, "invalid_path")
	c.call("move_note", args{"identifier": "Projects/", "destination_path": "Old", "destination_folder": ""})
	equal(t, s.ReadFile("Projects.md")+s.ReadFile("Old/Plan.md")+s.ReadFile("Ideas.md"), "indexplanideas")
}
