package crashtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Files is a folder's regular files: their text by path.
type Files map[string]string

// ReadFiles returns every regular file below dir, temp files too.
func ReadFiles(t testing.TB, dir string) Files {
	t.Helper()
	files, root := Files{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Write writes the files below dir, in place, making their folders.
func (files Files) Write(t testing.TB, dir string) {
	t.Helper()
	for path, text := range files {
		abs := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(abs), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(abs, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
