package render_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/render"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	tmp, err := os.MkdirTemp("", "garden")
	check(err)
	defer os.RemoveAll(tmp)
	dir := filepath.Join(tmp, "notes")
	check(os.Mkdir(dir, 0o755))
	check(os.WriteFile(filepath.Join(dir, "Pond.md"), []byte("A *tall* [[Heron]]. ^visitor\n"), 0o644))
	check(os.WriteFile(filepath.Join(dir, "Heron.md"), nil, 0o644))

	ctx := context.Background()
	vault, err := engine.Open(engine.Options{Dir: dir, StateDir: filepath.Join(tmp, "state")})
	check(err)
	defer vault.Close()
	check(vault.Ready(ctx))

	view, err := vault.View(ctx, engine.Caller{})
	check(err)
	defer view.Close()
	page, err := render.Note(ctx, view, render.Request{ID: "Pond"})
	check(err)
	fmt.Print(page.HTML)
	// Output: <p data-block="visitor" data-line="1">A <em>tall</em> <a href="#/note/Heron.md">Heron</a>.</p>
}
