//go:build unix

package engine

import (
	"fmt"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault/crashtest"
)

func TestACrashAtEveryOperationOfASwapsUndo(t *testing.T) {
	swapped := func(t *testing.T) *trial {
		r := newTrial(t, sweptWrite{writes: []Write{Undo{By: ByDisk, FromStart: true}}})
		r.reopen(func() { r.renameAll("Log>.t a/Kiln>Log .t>a/Kiln") })
		r.before = r.disk()
		return r
	}
	whole := swapped(t)
	ops := whole.run(crashtest.Fault{})
	whole.must(whole.err)
	whole.holds(sweptFiles)
	for at := range ops {
		t.Run(fmt.Sprint(at+1), func(t *testing.T) {
			r := swapped(t)
			r.run(crashtest.Fault{At: at + 1, Crash: true})
			if broken := r.recover(aftermaths[at%len(aftermaths)]); broken != "" {
				t.Errorf("%s\noperations: %v", broken, r.device.Ops())
			}
		})
	}
}
