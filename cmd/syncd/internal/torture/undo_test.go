//go:build linux

package torture

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"testing"

	"github.com/syncd/syncd/engine"
)

func numberedNotes(n int) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("shelf%d/note%d.md", i%7, i)] = fmt.Sprintf("---\ntags: [t%d]\n---\nword%d common [[note%d]]\n", i%5, i, (i+1)%n)
	}
	return files
}

func TestOneCommandBringsBackAMassDeletion(t *testing.T) {
	for _, when := range []string{"running", "stopped", "killed halfway"} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			files := numberedNotes(sized(60, 1000))
			d := serve(t, files)
			before := d.status().Revision
			if when == "stopped" {
				d.stop()
			}
			for shelf := range 7 {
				must(t, os.RemoveAll(d.path(fmt.Sprint("shelf", shelf))))
				if when == "killed halfway" && shelf == 3 {
					d.await("a deletion", func(s engine.Status) bool { return s.Revision > before })
					d.kill()
				}
			}
			if !d.alive() {
				d.start()
			}
			d.await("an empty vault", func(s engine.Status) bool { return s.Notes == 0 && s.State == "ready" })

			if out, err := d.cli("undo", "--by", "disk", "--since", strconv.FormatUint(before, 10)); err != nil {
				t.Fatalf("%v: %.1000s", err, out)
			}
			if got := filesUnder(t, d.vault); !maps.Equal(got, files) {
				t.Fatalf("the vault has %d files, which are not the %d that it had", len(got), len(files))
			}
			d.agree()
		})
	}
}
