package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachReadSeesTheFileAsItIs(t *testing.T) {
	dir := t.TempDir()
	if types, err := PropertyTypes(dir); err != nil || len(types) > 0 {
		t.Fatalf("with no settings: %v, %v", types, err)
	}
	if err := os.Mkdir(filepath.Join(dir, ".obsidian"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ text, want, wantErr string }{
		{text: `{"types": {"due": "date"}}`, want: "date"},
		{text: `{"types": {"due": "text"}}`, want: "text"},
		{text: `{"types": `, wantErr: "cannot read .obsidian/types.json"},
		{text: strings.Repeat(" ", maxSize+1), wantErr: "over 1 MiB"},
	} {
		if err := os.WriteFile(filepath.Join(dir, ".obsidian", "types.json"), []byte(step.text), 0o644); err != nil {
			t.Fatal(err)
		}
		types, err := PropertyTypes(dir)
		if types["due"] != step.want || (err != nil) != (step.wantErr != "") || err != nil && !strings.Contains(err.Error(), step.wantErr) {
			t.Errorf("%.30s: got %v, %v", step.text, types, err)
		}
	}
}
