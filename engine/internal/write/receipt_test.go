package write

import (
	"encoding/json"
	"testing"

	"github.com/syncd/syncd/engine/internal/edit"
)

// A receipt holds a hash of this text, and a retry after an upgrade must match
// it. If a new field fails here, tag it `json:",omitzero"`; never change a row.
func TestReleasedWritesHashAsTheyDid(t *testing.T) {
	for want, w := range map[string]Write{
		`engine.Create{"Title":"","Folder":"","Content":"","Tags":null,"Properties":null,"Overwrite":false,"IfMatch":""}`: Create{},

		`engine.Put{"Path":"","Content":null,"IfMatch":"","IfAbsent":false,"Merge":false}`: Put{},
		`engine.Patch{"ID":"","Ops":[{"op":"","content":""}],"Create":false,"IfMatch":""}`: Patch{Ops: []edit.Op{{}}},
		`engine.Delete{"ID":"","Folder":false,"IfMatch":""}`:                               Delete{},
		`engine.Move{"From":"","To":"","KeepLinks":false,"FileFirst":false,"IfMatch":""}`:  Move{},
		`engine.Restore{"Path":"","Hash":""}`:                                              Restore{},
		`engine.Undo{"Revision":0,"By":"","Since":0,"SinceTime":"0001-01-01T00:00:00Z"}`:   Undo{},
		`engine.PatchWhere{"Query":"","Ops":null}`:                                         PatchWhere{},
		`engine.RenameTag{"From":"","To":""}`:                                              RenameTag{},
		`engine.DeleteFile{"Path":"","IfMatch":""}`:                                        DeleteFile{},

		`engine.stagedFile{"Path":"","IfMatch":"","Hash":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]}`: stagedFile{},
	} {
		if data, err := json.Marshal(w); receiptName(w)+string(data) != want {
			t.Errorf("%s%s is not %s: %v", receiptName(w), data, want, err)
		}
	}
}
