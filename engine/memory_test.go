package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/search"
)

func TestLargeNotesWaitForMemoryAndSmallOnesDoNot(t *testing.T) {
	large := strings.Repeat("\n", lock.LargeNote+1)
	v := newVault(t, map[string]string{"large.md": large, "small.md": ""})
	more := []Op{{Op: "append", Content: "more"}}
	writing := func(w Write) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := v.Batch(ctx, Caller{}, []Write{w}, WriteOptions{})
			return err
		}
	}
	for name, call := range map[string]func(context.Context) error{
		"read": func(ctx context.Context) error {
			_, err := v.Read(ctx, Caller{}, ReadRequest{ID: "large.md"})
			return err
		},
		"diff": func(ctx context.Context) error {
			_, err := v.Diff(ctx, Caller{}, "large.md", "", "")
			return err
		},
		"patch":  writing(Patch{ID: "large.md", Ops: more}),
		"put":    writing(Put{Path: "put.md", Content: []byte(large)}),
		"create": writing(Create{Title: "created", Content: large}),
	} {
		leave, err := v.locks.NoteMemory.Take(t.Context(), lock.MemoryBytes)
		v.must(err)
		ctx, cancel := context.WithCancel(t.Context())
		if err := call(OnWait(ctx, cancel)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s did not wait for memory: %v", name, err)
		}
		v.do(Caller{}, Patch{ID: "small.md", Ops: more})
		leave()
		v.must(call(t.Context()))
	}
	if v.locks.NoteMemory.Held() != 0 {
		t.Error("memory was not given back")
	}
}

func TestQueriesWaitForMemoryToLoadALargeNote(t *testing.T) {
	v := newVault(t, map[string]string{
		"large.md": "---\nkey: 1\n---\n- [ ] heron [[small]]" + strings.Repeat("\n", lock.LargeNote), "small.md": "egret",
	})
	for name, call := range map[string]func(context.Context) error{
		"search": func(ctx context.Context) error {
			return failure(v.Search(ctx, Caller{}, SearchRequest{Query: "heron"}))
		},
		"linked-from": func(ctx context.Context) error {
			return failure(v.Search(ctx, Caller{}, SearchRequest{Query: "linked-from:large"}))
		},
		"tasks":      func(ctx context.Context) error { return failure(v.Tasks(ctx, Caller{}, TasksRequest{})) },
		"backlinks":  func(ctx context.Context) error { return failure(v.Links(ctx, Caller{}, "small")) },
		"properties": func(ctx context.Context) error { return failure(v.Properties(ctx, Caller{}, Page{})) },
	} {
		leave, err := v.locks.QueryMemory.Take(t.Context(), lock.MemoryBytes)
		v.must(err)
		ctx, cancel := context.WithCancel(t.Context())
		if err := call(OnWait(ctx, cancel)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s did not wait for memory: %v", name, err)
		}
		v.must(failure(v.Search(t.Context(), Caller{}, SearchRequest{Query: "egret"})))
		v.do(Caller{}, PatchWhere{Query: "/her.n/", Ops: []Op{{Op: "add_tag", Tag: "bird"}}})
		leave()
		v.must(call(t.Context()))
	}
	if v.locks.QueryMemory.Held() != 0 {
		t.Error("memory was not given back")
	}
}

func TestAReadThatGoesPastTheIndexWaitsForMemory(t *testing.T) {
	var failing atomic.Bool
	v := newVault(t, map[string]string{"large.md": strings.Repeat("\n", lock.LargeNote+1)}, func(o *Options) {
		o.Intercept = func(at string) error {
			if at == "index" && failing.Load() {
				return errors.New("injected")
			}
			return nil
		}
	})
	failing.Store(true)
	v.do(owner, put("small.md", "x"))
	release, err := v.locks.QueryMemory.Take(t.Context(), lock.MemoryBytes)
	v.must(err)
	ctx, cancel := context.WithCancel(t.Context())
	if err := failure(v.Read(OnWait(ctx, cancel), owner, ReadRequest{ID: "large.md"})); !errors.Is(err, context.Canceled) {
		t.Errorf("it did not wait for memory: %v", err)
	}
	release()
	if read, err := v.Read(t.Context(), owner, ReadRequest{ID: "large.md"}); err != nil || !read.Stale {
		t.Errorf("stale is %v, with %v", read.Stale, err)
	}
}

func failure[T any](_ T, err error) error { return err }

func TestASearchThatRunsOutOfTimeWaitingForMemoryIsNotBlamed(t *testing.T) {
	var full lock.MemoryLimit
	if _, err := full.Take(t.Context(), lock.MemoryBytes); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(search.ErrTooCostly)
	wantCode(t, failure(full.Take(ctx, lock.MemoryBytes)), CodeOverloaded)
}

func TestACallThatWouldHoldOrRereadTooMuchIsRefused(t *testing.T) {
	text := strings.Repeat("x", 4<<20) + "\n"
	v := newVault(t, map[string]string{"large.md": text})
	more := []Op{{Op: "append", Content: "more"}}
	patches := slices.Repeat([]Write{Patch{ID: "large.md", Ops: more}}, MaxBatch)
	refusal := wantCode(t, failure(v.Batch(t.Context(), Caller{}, patches, WriteOptions{})), CodeTooLarge)
	if refusal.Write == nil || *refusal.Write != 30 {
		t.Errorf("the 32nd version of 4 MiB passes 128 MiB; got %+v", refusal)
	}
	v.refuse(CodeTooLarge, Caller{}, Patch{ID: "large.md", Ops: slices.Repeat(more, 128)})
	idle := Patch{ID: "large.md", Ops: slices.Repeat([]Op{{Op: "remove_tag", Tag: "absent"}}, 100)}
	if refusal = wantCode(t, failure(v.Batch(t.Context(), Caller{}, []Write{idle, idle}, WriteOptions{})), CodeTooLarge); *refusal.Write != 1 {
		t.Errorf("the second patch passes the call's 512 MiB; got %+v", refusal)
	}
	if v.read("large.md") != text {
		t.Error("a refused call changed the note")
	}
}
