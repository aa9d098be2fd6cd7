package daemontest

import (
	"io/fs"
	"os"
)

// Files returns all that is in the vault's folder, hidden files too. A folder's text is "".
func (s *Server) Files() map[string]string {
	s.t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(s.Dir), ".", func(path string, d fs.DirEntry, err error) error {
		files[path] = ""
		if err == nil && !d.IsDir() {
			files[path] = s.ReadFile(path)
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return files
}
