package write

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Delete removes a note, or every file that syncd knows of in a folder. The
// bytes stay in history.
//
//syncd:public
type Delete struct {
	ID      string
	Folder  bool   // ID is a folder
	IfMatch string // not with Folder
}

// deleteRequest is the JSON form of [Delete].
type deleteRequest struct {
	Path   string `json:"path"`
	Folder bool   `json:"folder,omitempty" doc:"True if the path is a folder"`
}

func (r deleteRequest) write() (Write, error) { return Delete{ID: r.Path, Folder: r.Folder}, nil }

func (w Delete) request() (deleteRequest, error) {
	return deleteRequest{Path: w.ID, Folder: w.Folder}, nil
}

func (w Delete) plan(p *plan) (Result, error) {
	if w.Folder && w.IfMatch != "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "a folder has no hash to match, and nothing was deleted; leave the hash out, or delete its files in a batch, each with its own")
	}
	if w.Folder {
		return p.deleteFolder(w.ID)
	}
	f, err := p.mustFind(w.ID, false, w.IfMatch)
	if err != nil {
		return Result{}, err
	}
	if !namesVersion(w.IfMatch) {
		if err := p.lookup.In(p.cat, p.scope, false).CheckNotRepeated(w.ID, f.path, p.env.Now().Add(-handoverRisk)); err != nil {
			return Result{}, err
		}
	}
	result, err := p.delete(f, w.IfMatch == "")
	if err == nil && !lookup.IsPathOf(w.ID, f.path) {
		p.lastStep[f.path].deletedAs = w.ID
	}
	return result, err
}

// DeleteFile removes an attachment. The bytes stay in history.
//
//syncd:public
type DeleteFile struct {
	Path    string
	IfMatch string
}

// deleteFileRequest is the JSON form of [DeleteFile].
type deleteFileRequest struct {
	Path string `json:"path"`
}

func (r deleteFileRequest) write() (Write, error) { return DeleteFile{Path: r.Path}, nil }

func (w DeleteFile) request() (deleteFileRequest, error) { return deleteFileRequest{Path: w.Path}, nil }

func (w DeleteFile) plan(p *plan) (Result, error) {
	f, err := p.open(w.Path)
	if err != nil {
		return Result{}, err
	}
	if !f.exists() {
		return Result{}, fault.At(w.Path, fault.Errorf(fault.CodeNotFound, "there is no file at %q; list the files to see what there is", w.Path))
	}
	if err := checkMatch(f, w.IfMatch); err != nil {
		return Result{}, err
	}
	return p.delete(f, w.IfMatch == "")
}

func (p *plan) delete(f *file, repeatable bool) (Result, error) {
	result := resultFor(actionDeleted, f)
	if known := p.cat.Get(f.path); known != nil {
		result.Permalink = p.cat.Permalink(known)
	}
	_, err := p.remove(f, repeatable)
	return result, err
}

func (p *plan) deleteFolder(folder string) (Result, error) {
	folder, err := lookup.CleanFolder(folder)
	if err == nil && folder == "" {
		err = fault.Errorf(fault.CodeInvalidPath, "the whole vault cannot be deleted; name a folder in it")
	}
	if err == nil {
		err = p.needSeveral()
	}
	if err != nil {
		return Result{}, err
	}
	folder, files, _, err := p.folder(folder)
	if err != nil {
		return Result{}, err
	}
	if len(files) == 0 {
		return Result{}, fault.At(folder, fault.Errorf(fault.CodeNotFound, "there are no files in a folder %q; list the folders to see what there is", folder))
	}
	for _, f := range files {
		s, err := p.remove(f, true)
		if err != nil {
			return Result{}, err
		}
		s.tidy = strings.Count(f.path, "/")
	}
	result := Result{Action: actionDeleted, Path: folder}
	if p.scope == nil { // anyone else must not learn of what they cannot see
		if kept := p.firstKept(folder); kept != "" {
			result.Warnings = []string{fmt.Sprintf("the folder %q stays, since it holds %q; syncd deletes no hidden or ignored file, symlink or empty folder", folder, kept)}
		}
	}
	return result, nil
}

// firstKept returns something in a folder on disk that the plan does not take away, or "".
func (p *plan) firstKept(folder string) string {
	bases, _ := p.vault.List(folder) // a folder that is only planned holds nothing else
	slices.Sort(bases)
	for _, base := range bases {
		path := name.Join(folder, base)
		if p.lastStep[path] != nil || vault.IsTemp(path) {
			continue
		}
		if within, _ := p.vault.List(path); len(within) == 0 {
			return path
		}
		if kept := p.firstKept(path); kept != "" {
			return kept
		}
	}
	return ""
}

// folder returns a folder's path as it is spelled, and the files below it that
// the caller may see. hidden says that there are others.
func (p *plan) folder(typed string) (path string, files []*file, hidden bool, err error) {
	path = p.spelledFolder(typed)
	for _, e := range slices.Collect(p.cat.Under(path)) {
		if !name.Under(e.Path, path) || e.Kind == catalog.Symlink {
			continue
		}
		if !p.scope.Sees(e) {
			hidden = true
			continue
		}
		f, err := p.load(e.Path)
		if err != nil {
			return "", nil, false, err
		}
		if f.exists() {
			files = append(files, f)
		}
	}
	if len(files) == 0 {
		path = typed // its spelling would show that a hidden folder exists
	}
	return path, files, hidden, nil
}

func (p *plan) spelledFolder(typed string) string { return name.Dir(p.spellDirs(typed + "/x")) }
