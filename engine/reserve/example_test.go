package reserve_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve"
)

// While one agent holds a folder, the engine refuses another's writes to it.
func Example() {
	notes, _ := os.MkdirTemp("", "notes")
	state, _ := os.MkdirTemp("", "state")
	defer os.RemoveAll(notes)
	defer os.RemoveAll(state)

	book, err := reserve.Open(state, reserve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer book.Close()
	vault, err := engine.Open(engine.Options{
		Dir:          notes,
		StateDir:     filepath.Join(state, "notes"),
		Reservations: book.ForVault("notes", notes),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer vault.Close()

	planner := reserve.Actor{Project: "notes", Caller: engine.Caller{Name: "planner"}}
	if _, err := book.Register(planner, "example", ""); err != nil {
		log.Fatal(err)
	}
	grant, err := book.Reserve(planner, reserve.Request{Paths: []string{"Garden/"}, TTL: reserve.DefaultTTL, Exclusive: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(grant.Granted), "granted,", len(grant.Conflicts), "in conflict")

	write := func() {
		put := engine.Put{Path: "Garden/Beds.md", Content: []byte("Kale by the fence.\n")}
		result, err := vault.Write(context.Background(), engine.Caller{Name: "tidier"}, put, engine.WriteOptions{})
		if refusal, ok := errors.AsType[*engine.Error](err); ok && refusal.Code == engine.CodeReserved {
			fmt.Println(refusal.Path, "is held by", refusal.Holder)
			return
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("wrote", result.Path)
	}
	write()
	if _, err := book.Release(planner, reserve.Selection{}); err != nil {
		log.Fatal(err)
	}
	write()
	// Output:
	// 1 granted, 0 in conflict
	// Garden/Beds.md is held by planner
	// wrote Garden/Beds.md
}
