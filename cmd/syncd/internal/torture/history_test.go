//go:build linux

package torture

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine"
)

const foundCopied = "history was found to be a copy"

// noisyLines returns lines of text that do not compress away.
func noisyLines(size int) string {
	random, line := rand.NewChaCha8([32]byte{}), make([]byte, 60)
	var text strings.Builder
	for text.Len() < size {
		_, _ = random.Read(line)
		text.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return text.String()
}

func (d *daemon) shell(script string) {
	d.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = d.home
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v: %s", script, err, out)
	}
}

func (d *daemon) warns(words string) bool {
	return strings.Contains(strings.Join(d.ready().Warnings, "\n"), words)
}

func TestAppendsToALargeNoteKeepHistorySmall(t *testing.T) {
	t.Parallel()
	texts := []string{noisyLines(1 << 20)}
	d := serve(t, map[string]string{"Big.md": texts[0]})
	for i := range sized(3, 80) { // the history package's own test makes all 80
		texts = append(texts, texts[i]+fmt.Sprintf("line %03d\n", i))
		if i%3 == 2 {
			d.write("Big.md", texts[i+1])
			d.do("POST /v1/sync", nil).want(http.StatusOK)
		} else {
			d.do("PUT /v1/notes/Big.md", texts[i+1]).want(http.StatusOK)
		}
	}
	if _, size := diskUsage(d.statePath(portable + "history")); size >= 3<<20 || d.status().HistoryBytes >= 2<<20 {
		t.Errorf("history takes %d bytes, and %d on disk", d.status().HistoryBytes, size)
	}
	for i, text := range texts {
		if d.do("GET /v1/history/Big.md?hash="+hashOf(text), nil).want(http.StatusOK).body != text {
			t.Errorf("version %d is wrong", i)
		}
	}
}

func TestStatusWarnsWhileHistoryIsOverItsLimit(t *testing.T) {
	t.Parallel()
	d := newDaemon(t, nil)
	d.shell(`printf '[history]\nmax_size = "100KiB"\n' > config.toml`)
	d.args = []string{"--config", filepath.Join(d.home, "config.toml")}
	d.start()
	over := func() bool { return d.warns("over its limit") }
	before := over()
	d.do("PUT /v1/notes/Big.md", noisyLines(200<<10)).want(http.StatusCreated)
	d.do("PUT /v1/notes/Big.md", "short\n").want(http.StatusOK)
	during := over()
	if out, err := d.cli("history", "--forget", "--yes", "Big.md"); err != nil {
		t.Fatal(out, err)
	}
	if before || !during || over() {
		t.Errorf("the warning: before %v, during %v, after %v", before, during, over())
	}
}

func TestARenamedVaultKeepsItsHistoryAndReservations(t *testing.T) {
	t.Parallel()
	d := serve(t, nil)
	secret := d.furnish()
	d.do("POST /v1/reservations/agents", object{"project_key": "vault", "name": "holder"}).want(http.StatusOK)
	d.do("POST /v1/reservations", object{"project_key": "vault", "agent_name": "holder", "paths": []string{"Beds.md"}}).want(http.StatusOK)
	d.kill()
	d.shell("mv vault garden; cp -a garden copy")
	if out, err := d.cli("--vault", "copy", "history", "Gone.md"); err == nil || !strings.Contains(out, "began with an empty history") {
		t.Errorf("the copy: %v: %s", err, out)
	}
	if out, err := d.cli("--vault", "garden", "history", "Gone.md"); err != nil || strings.Contains(out, "WARN") {
		t.Errorf("with no daemon: %v: %s", err, out)
	}
	d.shell("mv garden plot")
	d.vault = filepath.Join(d.home, "plot")
	d.start()
	if s, lost := d.ready(), d.losses(secret); len(lost) > 0 || len(s.Warnings) > 0 {
		t.Errorf("lost %v; %q", lost, s.Warnings)
	}
	if r := d.do("PUT /v1/notes/Beds.md", "weeds\n", "Syncd-Agent", "other"); !strings.Contains(r.body, string(engine.CodeReserved)) {
		t.Errorf("the reservation did not follow: %v", r)
	}
	d.agree()
}

func TestAnOlderCopyOfTheStateUsesNoRevisionTwice(t *testing.T) {
	t.Parallel()
	for name, putBack := range map[string]string{
		"moved back":       "rm -r state; mv backup state",
		"copied over":      "cp -a backup/. state",
		"history.db alone": "cp backup/vaults/*/history/history.db state/vaults/*/history/",
		"changed files only, as rsync does": `rm -r state/vaults/*/derived; cp -an backup/. state || :
			cp -a backup/vaults/*/history/history.db state/vaults/*/history/`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := serve(t, nil)
			d.do("PUT /v1/notes/a.md", "one\n").want(http.StatusCreated)
			d.stop()
			d.shell("cp -a state backup")
			if d.start(); d.warns(foundCopied) {
				t.Error("making a backup raised the alarm")
			}
			remembered := as[engine.Result](d.do("PUT /v1/notes/a.md", "two\n").want(http.StatusOK)).Revision
			d.kill()
			d.shell(putBack)
			d.start()
			if !d.warns(foundCopied) || !strings.Contains(d.log.String(), foundCopied) {
				t.Error("status and the log do not both warn")
			}
			d.do("PUT /v1/notes/b.md", "other\n").want(http.StatusCreated)
			if r := d.do("POST /v1/undo", object{"revision": remembered}); r.ok() || d.read("a.md") != "two\n" {
				t.Errorf("an undo of a revision that the copy never had: %v", r)
			}
			d.do("GET /v1/history/a.md?hash="+hashOf("one\n"), nil).want(http.StatusOK)
			revision := d.status().Revision
			d.kill()
			if d.start(); !d.warns(foundCopied) || d.status().Revision != revision {
				t.Errorf("after a restart: %+v", d.status())
			}
			d.agree()
		})
	}
}
