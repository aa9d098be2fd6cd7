package write

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Move moves a note, an attachment or a folder, never over another, and
// rewrites the links that would no longer lead where they did.
//
//syncd:public
type Move struct {
	From string // a note's id, or the path of an attachment or a folder
	// To is the new path, where a note's may omit ".md". One that ends in "/",
	// or for a file one that is a folder, means into that folder.
	To        string
	KeepLinks bool // rewrite no link
	FileFirst bool // From means a folder only if no file has that id
	IfMatch   string
}

// moveRequest is the JSON form of [Move].
type moveRequest struct {
	From        string `json:"from" doc:"A note's id, an attachment or a folder"`
	To          string `json:"to" doc:"The new path; with a last / the folder to move into"`
	UpdateLinks *bool  `json:"update_links,omitempty" doc:"True by default"`
	FileFirst   bool   `json:"file_first,omitempty" doc:"From means a folder only if no file has that id"`
}

func (r moveRequest) write() (Write, error) {
	return Move{From: r.From, To: r.To, KeepLinks: r.UpdateLinks != nil && !*r.UpdateLinks, FileFirst: r.FileFirst}, nil
}

func (w Move) request() (moveRequest, error) {
	return moveRequest{From: w.From, To: w.To, UpdateLinks: new(!w.KeepLinks), FileFirst: w.FileFirst}, nil
}

func (w Move) plan(p *plan) (Result, error) {
	if w.From == "" || w.To == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "a move needs both from and to")
	}
	if err := p.needIndex(); err != nil {
		return Result{}, err
	}
	from, files, isFolder, err := w.source(p)
	if err != nil {
		return Result{}, err
	}
	to, err := w.destination(p, from, files, isFolder)
	if err != nil {
		return Result{}, err
	}
	result := Result{Action: actionUnchanged, Path: to}
	if to != from {
		shift := catalog.Shift{Before: p.cat.Clone(), After: p.cat, Moved: map[string]string{}}
		s, err := p.rename(from, to, files)
		if err != nil {
			return Result{}, err
		}
		s.pinned, s.keepsLinks = w.IfMatch != "", w.KeepLinks
		for _, f := range s.carried {
			shift.Moved[s.source(f)] = f.path
		}
		if err = p.sparePermalinks(shift, s.carried); err == nil && !w.KeepLinks {
			if err = p.repairLinks(shift, []*step{s}, nil); err == nil && isFolder {
				err = p.renameInBases(edit.BaseRenaming{Kind: bases.RefFolder, From: from, To: to}, &result)
			}
			if err == nil {
				err = p.followHeadings(nil)
			}
		}
		if err != nil {
			return Result{}, err
		}
		result.Action = actionMoved
	}
	if !isFolder {
		result = resultFor(result.Action, p.files[to])
	}
	result.From = from
	return result, nil
}

// source finds what is to move. A folder goes before a note whose name only
// lacks ".md", unless the rest of the move shows that the note is meant.
func (w Move) source(p *plan) (from string, files []*file, isFolder bool, err error) {
	fileOnly := w.IfMatch != "" // a folder has no hash
	if !fileOnly && (w.FileFirst || name.IsNote(w.To)) {
		f, err := p.find(w.From, true, false)
		if err != nil {
			return "", nil, false, err
		}
		fileOnly = f != nil
	}
	if folder, err := lookup.CleanFolder(w.From); err == nil && folder != "" && !fileOnly {
		from, files, hidden, err := p.folder(folder)
		if err == nil && hidden && len(files) > 0 {
			err = fault.Errorf(fault.CodeForbidden, "this token may not move the whole of %q; move its notes one by one", from)
		}
		if err != nil || len(files) > 0 {
			return from, files, true, err
		}
	}
	f, err := p.mustFind(w.From, true, w.IfMatch)
	if err != nil {
		return "", nil, false, err
	}
	return f.path, []*file{f}, false, nil
}

func (w Move) destination(p *plan, from string, files []*file, isFolder bool) (string, error) {
	to := w.To
	if folder, err := lookup.CleanFolder(to); err == nil {
		inside := name.Join(folder, name.Base(from))
		if strings.HasSuffix(to, "/") || folder == "" || !isFolder && p.scope.Has(inside) && p.isFolder(folder) {
			to = inside
		}
	}
	if !isFolder && name.IsNote(from) && !name.IsNote(to) {
		to += ".md"
	}
	if !isFolder && sighting.KindOf(to) != sighting.KindOf(from) {
		return "", fault.Errorf(fault.CodeInvalidPath, "moving %q to %q would change what kind of file it is; keep its extension", from, to)
	}
	if err := p.lookup.CheckPath(to, isFolder); err != nil {
		return "", err
	}
	if isFolder && name.Under(name.Fold(to), name.Fold(from)) {
		return "", fault.Errorf(fault.CodeInvalidPath, "%q cannot be moved into itself; choose a place outside it", from)
	}
	for _, f := range files { // before anything that would show what is there
		if err := p.checkTarget(to + f.path[len(from):]); err != nil {
			return "", err
		}
	}
	if to = p.spellDirs(to); to == from {
		return to, nil
	}
	taken, err := p.occupied(to, from)
	if err == nil && taken {
		err = fault.At(to, fault.Errorf(fault.CodeNoteExists, "%q exists, and a move never replaces anything; choose another name, or delete that first", to))
	}
	if err == nil && isFolder {
		err = p.checkStillIgnored(from, to)
	}
	return to, err
}

// checkStillIgnored refuses to move a folder out from under the rules that hide part of it.
func (p *plan) checkStillIgnored(from, to string) error {
	onDisk := from
	for _, s := range slices.Backward(p.steps) {
		if s.from != "" && (onDisk == s.path || name.Under(onDisk, s.path)) {
			onDisk = s.from + onDisk[len(s.path):]
		}
	}
	uncovers, err := p.vault.Uncovers(p.ctx, onDisk, to)
	if err == nil && uncovers {
		err = fault.At(from, fault.Errorf(fault.CodeInvalidPath, "%q holds files that %s skips there but would not skip under %q; add rules for the new path first", from, vault.IgnoreFile, to))
	}
	return err
}

func (p *plan) isFolder(path string) bool {
	info, err := p.vault.Lstat(p.spelledFolder(path))
	return p.hasFilesUnder(path) || err == nil && info.Kind == vault.Dir
}

// occupied reports whether anything but self has a name, in any spelling.
func (p *plan) occupied(path, self string) (bool, error) {
	f, err := p.load(path)
	if err != nil || f.exists() || f.isDir && !p.vacated(path) {
		return true, err
	}
	if name.Fold(path) == name.Fold(self) {
		return false, nil
	}
	f, err = p.existing(path)
	return err != nil || f.exists() || p.isFolder(path) && !p.vacated(path), err
}

// sparePermalinks gives a moved note a permalink of its own, if at its new path
// it would contest one with a note that stayed.
func (p *plan) sparePermalinks(shift catalog.Shift, moved []*file) error {
	was := map[string]*catalog.Entry{}
	for from, to := range shift.Moved {
		was[to] = shift.Before.Get(from)
	}
	for _, f := range moved {
		before, now := was[f.path], p.cat.Get(f.path)
		if now.Kind != catalog.Note || now.ConflictCopy() || f.data == nil || before == nil {
			continue
		}
		holder := shift.Before.ByPermalink(now.Wanted)
		if holder == nil || shift.Moved[holder.Path] != "" {
			continue
		}
		permalink := shift.Before.Permalink(before)
		if before.Wanted != now.Wanted {
			p.cat.Delete(f.path)
			permalink = p.claim(now.Wanted, f.path)
			p.cat.Put(now)
		} else if p.cat.Permalink(now) == permalink {
			continue // it lost this contest before, and still does
		}
		data, err := edit.SetPermalink(f.data, permalink)
		if err != nil && p.cat.Permalink(now) != now.Wanted {
			continue // its frontmatter cannot take one, but it takes nobody's
		}
		if err == nil {
			_, err = p.replace(f, newFile(f.path, data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// vacated reports whether the steps so far take away the folder that is at a path.
func (p *plan) vacated(path string) bool {
	return len(p.steps) > 0 && !p.hasFilesUnder(path) && p.tree().find(p.spelledFolder(path)) == nil
}
