package vault

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

// A cloud drive evicts a file in one of two ways. Windows, and macOS since Sonoma, keep
// its name and stat, and mark it ([Info.Evicted]). Older iCloud puts a stub in its place:
// ".Note.md.icloud" for "Note.md". Walk reports that as the file itself, evicted.

// A Cloud is a test's cloud drive.
type Cloud interface {
	Evicted(path string) bool
	// Open is called before any file is opened for reading, and can fail that.
	Open(path string) error
}

func (v *Vault) askCloud(path string) error {
	if v.cloud == nil {
		return nil
	}
	if _, err := v.Lstat(path); err != nil {
		return err
	}
	return v.cloud.Open(path)
}

const stubSuffix = ".icloud"

// StubOf returns the path of the file that an iCloud stub stands for, if path names one.
func StubOf(path string) (stubbed string, isStub bool) {
	base, hasSuffix := strings.CutSuffix(name.Base(path), stubSuffix)
	base, hasDot := strings.CutPrefix(base, ".")
	if !hasSuffix || !hasDot || base == "" || base[0] == '.' {
		return "", false
	}
	return name.Join(name.Dir(path), base), true
}

// IsEvicted reports whether the file at path is evicted, in either way.
func (v *Vault) IsEvicted(path string) bool {
	info, err := v.Lstat(path)
	return info.Evicted || isMissing(err) && v.isStubbed(path)
}

func (v *Vault) isStubbed(path string) bool {
	d, base, err := v.openParent(path)
	if err != nil {
		return false
	}
	defer d.close()
	_, stubbed := d.stub(base)
	return stubbed
}

// stub describes a file that is missing but has a stub, which tells nothing of its stat.
func (d folder) stub(base string) (Info, bool) {
	if info, err := d.lstat("." + base + stubSuffix); err != nil || info.Kind != File {
		return Info{}, false
	}
	_, err := d.lstat(base)
	return Info{Kind: File, Evicted: true}, isMissing(err)
}

func (d folder) lstat(base string) (Info, error) {
	info, err := d.handle.lstat(base)
	if d.v.cloud != nil && err == nil {
		info.Evicted = d.v.cloud.Evicted(d.join(base))
	}
	return info, err
}
