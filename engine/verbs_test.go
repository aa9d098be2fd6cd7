package engine_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// throughJSON returns a write as it comes back from storage, and its verb's name.
func throughJSON(t *testing.T, w engine.Write) (back engine.Write, verb string) {
	t.Helper()
	stored, err := engine.EncodeWrite(w)
	if err != nil {
		t.Fatalf("%+v: %v", w, err)
	}
	data, _ := json.Marshal(stored)
	var read engine.StoredWrite
	if err := errors.Join(json.Unmarshal(data, &read), json.Unmarshal(stored["action"], &verb)); err != nil {
		t.Fatal(err)
	}
	if back, err = engine.DecodeWrite(read); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return back, verb
}

// The examples must set each field of each verb's type, so a field that is added
// to a type and not to its form fails here.
func TestEveryVerbComesBackFromItsStoredForm(t *testing.T) {
	ops := []engine.Op{{Op: "replace_section", Section: "A"}, {Op: "set_property", Key: "k", Value: json.RawMessage(`[1,"b"]`)}}
	const picture = "\x89PNG\x00\xff"
	examples := []engine.Write{
		engine.Create{Title: "T", Folder: "f", Content: "<é>", Tags: []string{"a"}, Properties: map[string]json.RawMessage{"n": []byte("1.50")}, Overwrite: true, IfMatch: "*", FileName: "t", Template: "Book"},
		engine.Put{Path: "a.md", Content: []byte("text\r\n"), IfMatch: "ab", Merge: true},
		engine.Put{Path: "a.md", Content: []byte("na\xefve"), IfAbsent: true},
		engine.Put{Path: "a.md", Content: []byte{}},
		engine.Patch{ID: "a", Ops: ops, Create: true, IfMatch: "ab"},
		engine.PatchDaily{Date: "yesterday", Ops: ops, IfMatch: "ab"},
		engine.Delete{ID: "a", Folder: true, IfMatch: "ab"},
		engine.Move{From: "a", To: "b", KeepLinks: true, FileFirst: true, IfMatch: "ab"},
		engine.Move{From: "a", To: "b"},
		engine.Restore{Path: "a.md", Hash: "ab", IfMatch: "abc"},
		engine.Reapply{Revision: 7},
		engine.Undo{Revision: 1<<63 + 1},
		engine.Undo{By: "ann", FromStart: true},
		engine.Undo{By: "ann", Since: 7},
		engine.Undo{By: "ann", SinceText: "2 days ago", Hunks: &[]string{"ab"}},
		engine.Accept{Proposal: 7, Hunks: []string{"ab"}},
		engine.Accept{Proposal: 7, Hunks: []string{}},
		engine.Undo{By: "ann", SinceTime: time.Date(2026, 1, 5, 9, 0, 0, 123, time.UTC)},
		engine.PatchWhere{Query: "oak", Ops: ops},
		engine.RenameTag{From: "a", To: "b"},
		engine.RenameHeading{ID: "a", Section: "A", Occurrence: 2, To: "B", IfMatch: "ab"},
		engine.RenameProperty{From: "a", To: "b", Query: "oak"},
		engine.Merge{From: "a", Into: "b", IfMatch: "ab"},
		engine.Extract{ID: "a", Section: "A", Occurrence: 2, To: "b", Leave: "embed", IfMatch: "ab"},
		engine.PutFile{Path: "p.png", Content: strings.NewReader(picture), IfMatch: "ab"},
		engine.DeleteFile{Path: "p.png", IfMatch: "ab"},
	}
	types, set := map[string]reflect.Type{}, map[string]bool{}
	for _, w := range examples {
		back, verb := throughJSON(t, w)
		if upload, ok := back.(engine.PutFile); ok {
			if data, _ := io.ReadAll(upload.Content); string(data) != picture {
				t.Errorf("an upload came back as %q", data)
			}
			upload.Content = w.(engine.PutFile).Content
			back = upload
		}
		if !reflect.DeepEqual(back, w) {
			t.Errorf("%#v came back as %#v", w, back)
		}
		types[verb] = reflect.TypeOf(w)
		for field, value := range reflect.ValueOf(w).Fields() {
			set[verb+field.Name] = set[verb+field.Name] || !value.IsZero()
		}
	}
	for _, verb := range engine.Verbs() {
		if types[verb.Name] == nil {
			t.Errorf("%s needs an example in this test", verb.Name)
			continue
		}
		for field := range types[verb.Name].Fields() {
			if !set[verb.Name+field.Name] {
				t.Errorf("an example of %s must set %s", verb.Name, field.Name)
			}
		}
		for field := range verb.Form.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if slices.Contains([]string{"", "action", "op", "method", "body", "id", "if_match", "dry_run"}, name) || name != strings.ToLower(name) {
				t.Errorf("%s cannot have a field named %q, which routes and batches would not pass on", verb.Name, name)
			}
		}
	}
}

func TestAStoredWriteLeavesOutWhatItsOpsIgnore(t *testing.T) {
	back, _ := throughJSON(t, &engine.Patch{ID: "a", Ops: []engine.Op{{Op: "append", Content: "x", Line: 5, Occurrence: 2}}})
	if want := (engine.Patch{ID: "a", Ops: []engine.Op{{Op: "append", Content: "x"}}}); !reflect.DeepEqual(back, want) {
		t.Errorf("%+v", back)
	}
}

func TestAWriteThatJSONCannotHoldIsNotStored(t *testing.T) {
	for _, c := range []struct {
		write engine.Write
		words string
	}{
		{nil, "cannot be stored"},
		{(*engine.Put)(nil), "cannot be stored"},
		{engine.Create{Title: "na\xefve"}, "UTF-8"},
		{engine.Create{Title: "t", Properties: map[string]json.RawMessage{"\xff": []byte("1")}}, "UTF-8"},
		{engine.Create{Title: "t", Properties: map[string]json.RawMessage{"k": []byte("{")}}, "not JSON"},
		{engine.Patch{ID: "a", Ops: []engine.Op{{Op: "append", Content: "\xff"}}}, "UTF-8"},
		{engine.Undo{By: "ann", Since: 1, SinceTime: time.Unix(1, 0)}, "only one"},
		{engine.PutFile{Path: "p.png"}, "needs content"},
		{engine.PutFile{Path: "p.png", Content: bytes.NewReader(make([]byte, engine.MaxNoteSize+1))}, "32 MiB"},
	} {
		_, err := engine.EncodeWrite(c.write)
		if refusal, ok := errors.AsType[*engine.Error](err); !ok || !strings.Contains(refusal.Detail, c.words) {
			t.Errorf("%T: no %q in %v", c.write, c.words, err)
		}
	}
}
