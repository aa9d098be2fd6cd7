package engine

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestLargeNotesWaitForRoomAndSmallOnesDoNot(t *testing.T) {
	large := strings.Repeat("\n", largeNote+1)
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
		"patch":  writing(Patch{ID: "large.md", Ops: more}),
		"put":    writing(Put{Path: "put.md", Content: []byte(large)}),
		"create": writing(Create{Title: "created", Content: large}),
	} {
		leave, err := v.takeRoom(t.Context(), roomBytes)
		v.must(err)
		ctx, cancel := context.WithCancel(t.Context())
		if err := call(OnWait(ctx, cancel)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s did not wait for room: %v", name, err)
		}
		v.do(Caller{}, Patch{ID: "small.md", Ops: more})
		leave()
		v.must(call(t.Context()))
	}
	if !v.room.TryAcquire(roomBytes) {
		t.Error("room was not given back")
	}
}
