// Package web serves the page at / and the API reference at /docs. Both are
// static, load nothing from elsewhere, and run under a policy that admits only
// their own scripts; all that they show of a vault comes through the API, with
// the signed-in caller's rights.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
)

//go:embed static
var static embed.FS

// With trusted types, only the one function that takes a rendered note can turn text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types note"

// The system's own table can call a module text/plain, which browsers refuse to run.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Register adds the pages, their files and the routes that they need to a server.
func Register(server *httpapi.Server, set *vaults.Set) error {
	registerRoutes(server.API(), set)
	pages := map[string]string{"static/index.html": "/", "static/docs.html": "/docs"}
	return fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		route, isPage := pages[name]
		if !isPage {
			route = "/" + name
		}
		data, err := static.ReadFile(name)
		server.Static(route, file(data, mediaTypes[path.Ext(name)]))
		return err
	})
}

func file(data []byte, mediaType string) http.HandlerFunc {
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(data))
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Type", mediaType)
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-DNS-Prefetch-Control", "off")
		h.Set("Cache-Control", "no-cache")
		h.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}
