package vault

import (
	"errors"
	"io"
)

// Replace overwrites the file whose bytes hash to old, which the caller has made
// durable in history. If the file is gone or holds other bytes, it fails with
// ErrChanged and those bytes are in place.
func (v *Vault) Replace(path string, content io.Reader, old Hash, keep Keep) (Info, error) {
	p, err := v.Prepare(path, content)
	if err != nil {
		return Info{}, err
	}
	return p.install(old, keep, true)
}

// Prepared is new content for a file, durable under a temp name beside it. Writing
// it is the slow part of a replacement, so a call that replaces many files prepares
// them all before it installs the first. It must be installed or discarded.
type Prepared struct {
	v       *Vault
	path    string
	token   token
	release func() // nil once it is installed or discarded
	draft   draft
}

// Prepare writes the content that is to replace the file at path.
func (v *Vault) Prepare(path string, content io.Reader) (*Prepared, error) {
	d, base, err := v.openParent(path)
	if err != nil {
		return nil, writeError("replace", path, goneIsChanged(err))
	}
	defer d.close()
	current, err := d.openWritable(base)
	if err != nil {
		return nil, writeError("replace", path, goneIsChanged(err))
	}
	current.Close()
	p := &Prepared{v: v, path: path}
	p.token, p.release = v.newToken()
	if p.draft, err = d.writeDraft(p.token, content, base, 0); err != nil {
		p.release()
		return nil, writeError("replace", path, goneIsChanged(err))
	}
	return p, nil
}

// Install is [Vault.Replace] for prepared content, except that the change is durable
// only after [Vault.SyncDir] of the file's folder.
func (p *Prepared) Install(old Hash, keep Keep) (Info, error) { return p.install(old, keep, false) }

func (p *Prepared) install(old Hash, keep Keep, sync bool) (info Info, err error) {
	defer func() {
		p.release()
		p.release, err = nil, writeError("replace", p.path, err)
	}()
	d, base, err := p.v.openParent(p.path)
	if err != nil {
		p.v.lostDraft.Store(true)
		return Info{}, goneIsChanged(err)
	}
	defer d.close()
	s := swap{folder: d, temp: p.token.swapName(p.draft.hash, base), target: base, keep: keep}
	if err := d.renameOver(p.draft.name, s.temp); err != nil {
		d.discard(p.draft.name)
		return Info{}, goneIsChanged(err)
	}
	if err = s.install(p.draft.hash, old); err != nil && !errors.Is(err, ErrUnsynced) {
		return Info{}, err
	}
	info = d.placed(p.draft, base)
	if sync {
		err = errors.Join(err, unsynced(d.sync()))
	}
	return info, err
}

// Discard removes content that was not installed. It does nothing to a nil Prepared.
func (p *Prepared) Discard() {
	if p == nil || p.release == nil {
		return
	}
	if d, _, err := p.v.openParent(p.path); err == nil {
		d.discard(p.draft.name)
		d.close()
	} else {
		p.v.lostDraft.Store(true)
	}
	p.release()
	p.release = nil
}

// LostDraft reports, once, that prepared content could not be removed, as when its folder
// was renamed. A scan finds it.
func (v *Vault) LostDraft() bool { return v.lostDraft.Swap(false) }

// SyncDir makes the replacements that were installed in a folder durable.
func (v *Vault) SyncDir(dir string) error {
	d, err := v.openFolder(dir)
	if err == nil {
		err = d.sync()
		d.close()
	}
	return writeError("sync", dir, unsynced(unlessMissing(err)))
}
