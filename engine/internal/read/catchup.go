package read

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/position"
	"github.com/syncd/syncd/engine/internal/scope"
)

// CatchUpRequest asks how an editor's text stands to its file.
//
//syncd:public
type CatchUpRequest struct {
	Path string        `json:"path"`
	Text string        `json:"text"`
	Unit position.Unit `json:"unit,omitempty" doc:"What a column counts: utf-8, utf-16 (the default) or utf-32"`

	Base  *Ancestor `json:"base,omitempty" doc:"The last reply's, or what the editor last saved; none at first"`
	Held  []string  `json:"held,omitempty" doc:"The SHA-256, in hex, of each text that the editor has held since base"`
	Offer *Offer    `json:"offer,omitempty" doc:"The last reply's, if its edits may have been applied"`
}

// Ancestor is the last version of a file that an editor's text is known to descend from.
//
//syncd:public
type Ancestor struct {
	Text     string `json:"text"`
	Revision uint64 `json:"revision" doc:"Versions up to this one are not news"`
}

// Offer is a merge that an editor was asked to apply.
//
//syncd:public
type Offer struct {
	Before string   `json:"before"`
	After  string   `json:"after"`
	Base   Ancestor `json:"base" doc:"The version that After descends from"`
}

// CatchUp is how an editor's text stands to its file.
//
//syncd:public
type CatchUp struct {
	Snapshot
	// State is one of:
	//   - "current": the text has all that the file has, or there is no file.
	//   - "behind": the file has changed, and the text has no changes of its own.
	//   - "merges": both have changed, and Edits bring in the file's changes.
	//   - "clashes": both have changed the lines at Clashes.
	//   - "unsettled": the file is changing just now. Keep the old base, and ask again.
	State   string              `json:"state" enum:"current,behind,merges,clashes,unsettled"`
	Base    Ancestor            `json:"base"`
	Writers []string            `json:"writers" doc:"Who changed the file since base, the latest first"`
	Edits   []position.TextEdit `json:"edits,omitempty"`
	Offer   *Offer              `json:"offer,omitempty"`
	Clashes []position.Extent   `json:"clashes,omitempty"`
}

// maxLookBack is how many of a file's newer versions are compared with what an editor has held.
const maxLookBack = 32

// CatchUp merges what has happened to a note's file into an editor's text, three ways.
// It changes nothing. Given each reply's Base and Offer back, it offers no change twice.
func (vw *View) CatchUp(ctx context.Context, req CatchUpRequest) (CatchUp, error) {
	if vw.held == nil && scope.Of(vw.caller).Has(req.Path) {
		vw.q.freshen(ctx, scope.Of(vw.caller), req.Path, false)
	}
	r, err := vw.beginRead(ctx, Page{}, "catch up")
	if err != nil {
		return CatchUp{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	reply, err := r.catchUp(ctx, req)
	return reply, vw.q.committer.Failed(err)
}

func (r *reading) catchUp(ctx context.Context, req CatchUpRequest) (CatchUp, error) {
	if err := r.checkEditing(req.Path, req.Text, req.Unit); err != nil {
		return CatchUp{}, err
	}
	reply := CatchUp{Snapshot: r.snapshot(), State: "current", Writers: []string{}}
	// Neovim answers that it applied an edit even when it dropped it, so the text itself is asked.
	if o := req.Offer; o != nil && merge.Distance(o.After, req.Text) < merge.Distance(o.Before, req.Text) {
		req.Base = &o.Base
	}
	entry := r.Catalog.Get(req.Path)
	if entry == nil || !entry.HasRecord() {
		reply.Base = *cmp.Or(req.Base, &Ancestor{Revision: r.Revision})
		return reply, nil
	}
	if !r.matchesDisk(entry) { // an older version would look like a change that undoes the newer
		reply.State = "unsettled"
		return reply, nil
	}
	leave, err := r.locks.NoteMemory.Take(ctx, max(entry.Stat.Size, int64(len(req.Text))))
	if err != nil {
		return CatchUp{}, err
	}
	defer leave()
	n, err := r.Note(entry)
	if err != nil {
		return CatchUp{}, err
	}
	disk := Ancestor{Text: merge.AsBuffer(n.Text, req.Text), Revision: r.Revision}
	if reply.Base = disk; disk.Text == req.Text {
		return reply, nil
	}
	base, writers, err := r.ancestorOf(req, disk)
	if err != nil || base.Text == disk.Text {
		return reply, err
	}
	common := base.Text
	if strings.Trim(common, "\r\n") == "" { // Neovim shows an empty file as one empty line
		common = ""
	}
	merged, conflicts := merge.Merge(common, req.Text, disk.Text)
	switch {
	case base.Text == req.Text:
		reply.State = "behind"
	case len(conflicts) > 0:
		reply.State = "clashes"
		ruler, lineIn := position.NewRuler(req.Text, req.Unit), merge.LinesIn(common, req.Text)
		for _, c := range conflicts {
			reply.Clashes = append(reply.Clashes, ruler.Extent(ruler.Line(lineIn(c.Line-1))))
		}
	case merged == req.Text:
		return reply, nil
	default:
		reply.State, reply.Edits = "merges", merge.Edits(req.Text, merged, req.Unit)
		reply.Offer = &Offer{Before: req.Text, After: merged, Base: disk}
	}
	reply.Base, reply.Writers = base, writers
	return reply, nil
}

// ancestorOf returns the newest version that the editor has held, whether it saved that or
// reloaded it, or else the request's base; and who has written since.
//
// A text that has just been opened has no base. If it is the version that writes through
// syncd have since replaced, they came while it was opening. Otherwise it was opened
// with unsaved changes, and descends from the file.
func (r *reading) ancestorOf(req CatchUpRequest, disk Ancestor) (base Ancestor, writers []string, err error) {
	past, err := r.lookup.Past(req.Path, r.scope, r.Revision)
	if err != nil {
		return base, nil, err
	}
	versions := slices.DeleteFunc(past.Versions, func(v lookup.Version) bool { return v.Kind == "rescued" })
	for _, v := range versions[:min(len(versions), maxLookBack)] {
		if req.Base != nil && v.Revision <= req.Base.Revision {
			break
		}
		text, err := r.versionText(past, v)
		text = merge.AsBuffer(text, req.Text)
		// A version that history has lost is only not recognised.
		if sum := sha256.Sum256([]byte(text)); err == nil && (text == req.Text || slices.Contains(req.Held, hex.EncodeToString(sum[:]))) {
			return Ancestor{Text: text, Revision: v.Revision}, writers, nil
		}
		if req.Base == nil && v.By == scope.ByDisk {
			break
		}
		if !slices.Contains(writers, v.By) {
			writers = append(writers, v.By)
		}
	}
	if req.Base == nil {
		return disk, nil, nil
	}
	if writers == nil {
		writers = []string{scope.ByDisk}
	}
	return Ancestor{Text: merge.AsBuffer(req.Base.Text, req.Text), Revision: req.Base.Revision}, writers, nil
}
