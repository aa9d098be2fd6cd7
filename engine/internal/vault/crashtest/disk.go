// Package crashtest fails a vault's Nth operation, or cuts its power there, and
// leaves the real folder as a disk might: a file's bytes are promised only once
// the file is fsynced, and a name only once its folder is. A rename is atomic, as
// on every journaling file system. It is for tests only.
package crashtest

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// The errors that operations fail with.
var (
	ErrInjected = errors.New("injected I/O error")
	ErrCrashed  = errors.New("the power is off")
)

// Loss is what a crash takes.
type Loss int

// The losses.
const (
	LoseNothing  Loss = iota // the process was killed; the machine runs on
	LoseContents             // names reached the disk, but no unsynced bytes
	LoseAll                  // nothing unsynced reached the disk
)

// Losses lists every Loss.
var Losses = []Loss{LoseNothing, LoseContents, LoseAll}

func (l Loss) String() string {
	return [...]string{"losing nothing", "losing contents", "losing all"}[l]
}

// A Fault says what goes wrong. The zero Fault only counts operations.
type Fault struct {
	// At is the operation that fails, counted from 1.
	At int
	// Crash makes all later ones fail too.
	Crash bool
	// OnCrash runs once, at the moment of the crash, to copy other state.
	OnCrash func()
	// Skip is a kind of fsync that does nothing, to show that a test needs it.
	Skip vault.OpKind
}

// A Disk follows the operations on one folder. Its model is exact only while
// they come one at a time.
type Disk struct {
	t   testing.TB
	dir string

	mu      sync.Mutex
	fault   Fault
	ops     []vault.Op
	image   *image // nil unless armed
	crashed bool
}

// New returns a Disk that lets everything pass until it is armed.
func New(t testing.TB, dir string) *Disk {
	d := &Disk{t: t, dir: dir}
	t.Cleanup(d.Disarm)
	return d
}

// Arm takes all that is in the folder as durable, and starts counting.
func (d *Disk) Arm(f Fault) {
	d.Disarm()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault, d.ops, d.image = f, nil, newImage(d.t, d.dir)
}

// Disarm lets everything pass again.
func (d *Disk) Disarm() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.image != nil {
		d.image.close()
	}
	d.image, d.crashed = nil, false
}

// DropFault drops a fault that has not happened yet.
func (d *Disk) DropFault() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault.At = 0
}

// Ops returns the operations since Arm, up to a crash.
func (d *Disk) Ops() []vault.Op {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.ops)
}

// Intercept is for vault.Options.
func (d *Disk) Intercept(op vault.Op) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.crashed {
		return ErrCrashed
	} else if d.image == nil {
		return nil
	}
	d.ops = append(d.ops, op)
	switch {
	case len(d.ops) == d.fault.At && d.fault.Crash:
		d.crash()
		return ErrCrashed
	case len(d.ops) == d.fault.At:
		return ErrInjected
	case op.Kind == d.fault.Skip:
	case op.Kind == vault.OpSync:
		d.image.syncFile(op.Path)
	case op.Kind == vault.OpSyncDir:
		d.image.syncFolder(op.Path)
	case op.Kind == vault.OpRename:
		d.image.tie(name.Dir(op.Path), name.Dir(op.To))
	}
	return nil
}

// Crash cuts the power now, unless it is off already.
func (d *Disk) Crash() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.crashed {
		d.crash()
	}
}

func (d *Disk) crash() {
	d.crashed = true
	if d.fault.OnCrash != nil {
		d.fault.OnCrash()
	}
}

// Reboot rewrites the folder to what the crash left of it, and disarms. Whatever
// used the vault must have stopped.
func (d *Disk) Reboot(loss Loss) {
	d.Crash()
	d.image.restore(loss)
	d.Disarm()
}
