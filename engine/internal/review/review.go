// Package review shows work as files and hunks, and says what some of the hunks come to.
// The work is either a proposal's (proposal.go) or what remains of one writer's (work.go).
//
// It guarantees that a hunk's id stands for that change of that file and no
// other, so whoever acts on an id acts on what was shown. It changes nothing.
package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
)

// FileDiff is what some work does to one file.
//
//syncd:public
type FileDiff struct {
	Path    string       `json:"path"`
	Kind    string       `json:"kind" enum:"created,updated,moved,deleted"`
	From    string       `json:"from" doc:"The path before a move"`
	Folder  bool         `json:"folder,omitempty" doc:"A proposal moves a whole folder"`
	Binary  bool         `json:"binary,omitempty"`
	Repair  bool         `json:"repair,omitempty" doc:"It only mends links, for a write that is no move"`
	Hunks   []DiffHunk   `json:"hunks"`
	Repairs []LinkRepair `json:"repairs,omitempty" doc:"The links that its move mends, which go with its first hunk"`
}

// DiffHunk is a part of some work that can be accepted or taken back alone.
//
//syncd:public
type DiffHunk struct {
	ID   string `json:"id"`
	Kind string `json:"kind" enum:"text,move,file" doc:"Some lines, a rename, or a whole file"`
	Line int    `json:"line" doc:"The first that it changes, in the newer text; 0 for a move"`
	Diff string `json:"diff"`
}

// LinkRepair is what a move does to the links in one file.
//
//syncd:public
type LinkRepair struct {
	Path string `json:"path"`
	Diff string `json:"diff"`
}

// The kinds of hunk.
const (
	textHunk = "text"
	moveHunk = "move"
	fileHunk = "file"
)

// Chosen is a set of hunks, by id. The nil set has them all.
type Chosen map[string]bool

// Choose returns the set of some ids, which is nil only if the list is.
func Choose(ids []string) Chosen {
	if ids == nil {
		return nil
	}
	chosen := Chosen{}
	for _, id := range ids {
		chosen[id] = true
	}
	return chosen
}

// Has reports whether a hunk is in the set.
func (c Chosen) Has(h DiffHunk) bool { return c == nil || c[h.ID] }

func hunkID(parts ...any) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%q\n", fmt.Sprint(part))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// Rename returns the lines that stand for a move in a diff.
func Rename(from, to string) string {
	return "rename from " + merge.Label(from) + "\nrename to " + merge.Label(to) + "\n"
}

// moveOf returns the hunk of a move. place tells it from the same move made again.
func moveOf(from, to string, place int) DiffHunk {
	return DiffHunk{ID: hunkID(moveHunk, from, to, place), Kind: moveHunk, Diff: Rename(from, to)}
}

// A Content is the net change to one file's bytes, in hunks.
type Content struct {
	Hunks []DiffHunk
	// Whole says that it has one hunk, which is for all of the file.
	Whole bool

	compared *merge.Comparison
}

// contentOf cuts a change into hunks.
func contentOf(e history.Edit) Content {
	if e.Old == e.New {
		return Content{}
	}
	whole := DiffHunk{ID: hunkID(fileHunk, e.ID, e.Path, e.Old, e.New), Kind: fileHunk, Line: 1}
	var c Content
	if !e.Binary {
		c.compared = merge.Compare(string(e.Before), string(e.After))
	}
	switch {
	case e.Binary || len(c.compared.Pieces) == 0:
		whole.Diff = sentence(e)
	case e.Creates() || e.Deletes():
		whole.Diff = c.compared.Pieces[0].Diff
	default:
		c.Hunks = textHunks(e.ID, c.compared.Pieces)
		return c
	}
	return Content{Hunks: []DiffHunk{whole}, Whole: true}
}

// sentence describes a change that has no lines to show.
func sentence(e history.Edit) string {
	what := "Empty file"
	if e.Binary {
		what = "Binary file"
	}
	switch {
	case e.Creates():
		return what + " created\n"
	case e.Deletes():
		return what + " deleted\n"
	case e.Binary:
		return what + " replaced\n"
	}
	return "Encoding changed\n"
}

// textHunks leaves line numbers and context out of the ids, so an edit elsewhere in the file changes none.
// Hunks that read alike are told apart by their place among those, and by how many those are.
func textHunks(file uint64, pieces []merge.Piece) []DiffHunk {
	body := func(p merge.Piece) [2]string { return [2]string{p.Removed, p.Added} }
	alike, seen := map[[2]string]int{}, map[[2]string]int{}
	for _, p := range pieces {
		alike[body(p)]++
	}
	hunks := make([]DiffHunk, len(pieces))
	for i, p := range pieces {
		text := body(p)
		hunks[i] = DiffHunk{ID: hunkID(textHunk, file, text[0], text[1], seen[text], alike[text]), Kind: textHunk, Line: p.ToLine, Diff: p.Diff}
		seen[text]++
	}
	return hunks
}

// With returns the old bytes with only some of the hunks made. It is not for a Whole.
func (c Content) With(made func(DiffHunk) bool) []byte {
	return []byte(c.compared.With(func(i int) bool { return made(c.Hunks[i]) }))
}

func kindOf(e history.Edit) string {
	switch {
	case e.Creates():
		return history.Created.String()
	case e.Deletes():
		return history.Deleted.String()
	}
	return history.Updated.String()
}

// Unified returns files as one diff.
func Unified(files []FileDiff) string {
	var out strings.Builder
	for _, f := range files {
		headed := false
		for _, h := range f.Hunks {
			if h.Kind != moveHunk && !headed {
				fmt.Fprintf(&out, "--- %s\n+++ %s\n", merge.Label("a/"+f.Path), merge.Label("b/"+f.Path))
				headed = true
			}
			out.WriteString(h.Diff)
		}
		for _, repair := range f.Repairs {
			out.WriteString(repair.Diff)
		}
	}
	return out.String()
}

// Beyond returns the ids in the set that are not in known, in order.
func (c Chosen) Beyond(known Chosen) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(id string) bool { return known[id] })
}

// HashOf returns the hash of a file that holds data.
func HashOf(data []byte) history.TextHash { return sha256.Sum256(data) }
