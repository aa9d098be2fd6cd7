package engine_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/syncd/syncd/engine"
)

// A program can open a vault itself, with no daemon.
func Example() {
	notes, _ := os.MkdirTemp("", "notes")
	state, _ := os.MkdirTemp("", "state")
	defer os.RemoveAll(notes)
	defer os.RemoveAll(state)

	vault, err := engine.Open(engine.Options{Dir: notes, StateDir: state})
	if err != nil {
		log.Fatal(err)
	}
	defer vault.Close()

	ctx, me := context.Background(), engine.Caller{Name: "example"}
	for _, w := range []engine.Write{
		engine.Create{Title: "Garden Plan", Content: "## Beds\nKale by the fence.\n"},
		engine.Patch{ID: "Garden Plan", Ops: []engine.Op{{Op: "append", Section: "Beds", Content: "Beans are climbing the shed."}}},
	} {
		if _, err := vault.Write(ctx, me, w, engine.WriteOptions{}); err != nil {
			log.Fatal(err)
		}
	}

	found, err := vault.Search(ctx, me, engine.SearchRequest{Query: "climb"})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range found.Hits {
		fmt.Println(hit.Path, hit.Snippets[0].Text)
	}
	// Output: Garden Plan.md Beans are climbing the shed.
}
