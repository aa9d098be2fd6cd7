//go:build linux

package torture

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine"
)

// A specimen is a furnished vault and state, and what was true of them.
type specimen struct {
	vault, state    map[string]string
	secret, answers string
	revision        uint64
}

func newSpecimen(t *testing.T, killed bool) specimen {
	d := serve(t, numberedNotes(20))
	d.stop() // leaves tables and segments, besides the logs
	d.start()
	s := specimen{secret: d.furnish()}
	d.do("POST /v1/vaults", object{"name": "spare", "path": t.TempDir()}).want(http.StatusCreated)
	d.do("DELETE /v1/vaults/spare", nil).want(http.StatusOK)
	d.do("POST /v1/sync", nil).want(http.StatusOK)
	d.do("PUT /v1/notes/Last.md", "so that the last transaction matters\n").want(http.StatusCreated)
	s.answers, s.revision = d.answers(), d.status().Revision
	if killed {
		d.kill()
	} else {
		d.stop()
	}
	s.vault, s.state = filesUnder(t, d.vault), d.copyState()
	maps.DeleteFunc(s.state, func(path, _ string) bool {
		return strings.HasPrefix(path, "vaults/") && !strings.HasPrefix(path, portable)
	})
	return s
}

var varying = regexp.MustCompile(`index-[^/]+|objects/.*|[0-9a-f]{6,}|[0-9]+`)

// kinds groups a state directory's files by their names without the numbers.
func (s specimen) kinds() map[string][]string {
	kinds := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(s.state)) {
		kind := varying.ReplaceAllString(strings.TrimPrefix(path, portable), "N")
		kinds[kind] = append(kinds[kind], path)
	}
	return kinds
}

// harm returns a file's damaged bytes, and false if it is to be deleted.
func harm(how, content string, r *rand.Rand) (string, bool) {
	used := len(strings.TrimRight(content, "\x00"))
	switch {
	case how == "delete", how == "empty":
		return "", how == "empty"
	case used == 0:
		return "\x01" + content[min(1, len(content)):], true
	case how == "truncate":
		return content[:r.IntN(used)], true
	}
	data, at := []byte(content), r.IntN(used)
	for data[at] == 0 { // most of a database is padding
		at = r.IntN(used)
	}
	data[at] ^= 1 << r.IntN(8)
	return string(data), true
}

func TestDamagedStateIsMendedOrSetAside(t *testing.T) {
	t.Parallel()
	r := seeded(t)
	for _, killed := range sized([]bool{true}, []bool{false, true}) {
		s := newSpecimen(t, killed)
		kinds, cases := s.kinds(), 0
		for _, kind := range slices.Sorted(maps.Keys(kinds)) {
			harms := []string{"delete", "empty", "truncate", "truncate", "flip", "flip", "flip"}
			switch ext := filepath.Ext(kind); {
			case !long && slices.Contains([]string{".db", ".sst", ".seg"}, ext):
				harms = []string{"truncate", "flip"}
			case !long:
				harms = []string{harms[r.IntN(len(harms))]}
			case slices.Contains([]string{".db", ".sst", ".seg", ".mem"}, ext):
				harms = append(harms, slices.Repeat([]string{"flip"}, 10)...)
			}
			for _, how := range harms {
				path := kinds[kind][r.IntN(len(kinds[kind]))]
				state := maps.Clone(s.state)
				content, remains := harm(how, state[path], r)
				if state[path] = content; !remains {
					delete(state, path)
				}
				cases++
				t.Run(fmt.Sprintf("%s %s killed=%v", how, strings.ReplaceAll(kind, "/", " "), killed), func(t *testing.T) {
					t.Parallel()
					s.survive(restored(t, s.vault, state), path, content, remains)
				})
			}
		}
		t.Logf("%d cases, in %d kinds of file, killed=%v", cases, len(kinds), killed)
	}
}

var laterVersion = regexp.MustCompile(`"version": [2-9]|ceiling, format [2-9]`)

func (s specimen) survive(d *daemon, path, content string, remains bool) {
	t := d.t
	if err := d.tryStart(); err != nil {
		// This one digit cannot be told from the work of a newer syncd.
		if laterVersion.MatchString(content) && strings.Contains(err.Error(), "upgrade") {
			return
		}
		t.Fatal(err)
	}
	status := d.ready()
	if status.Revision < s.revision {
		t.Errorf("the revision went back from %d to %d", s.revision, status.Revision)
	}
	if got := d.answers(); got != s.answers {
		t.Fatalf("queries answer\n%s\nand not\n%s", got, s.answers)
	}
	d.agree()
	for _, lost := range d.losses(s.secret) {
		// A missing list of tokens looks like none, and a version's own file fails when it is read.
		untold := !remains && lost == "tokens.json" || strings.Contains(path, "/versions/")
		switch {
		case !strings.Contains(path, lost):
			t.Errorf("damage to %s cost %s", path, lost)
		case !untold && strings.Count(d.log.String(), "level=WARN") == strings.Count(d.log.String(), foundCopied): // each of these states is a copy
			t.Errorf("%s was lost in silence", lost)
		case remains && !slices.Contains(slices.Collect(maps.Values(d.copyState())), content):
			t.Errorf("the damaged %s was not kept", lost)
		}
	}
	if !maps.Equal(filesUnder(t, d.vault), s.vault) {
		t.Error("the vault was changed")
	}

	if made := as[engine.Result](d.do("PUT /v1/notes/Beds.md", "after\n").want(http.StatusOK)); made.Revision <= s.revision || !made.Indexed {
		t.Errorf("after revision %d, a write gave %+v", s.revision, made)
	}
	d.do("POST /v1/reservations/projects", object{"human_key": "allotment"}).want(http.StatusOK)
	d.do("POST /v1/reservations/agents", object{"project_key": "allotment", "name": "holder"}).want(http.StatusOK)
	d.reserve("paths/**").want(http.StatusOK)
	d.stop()
	if strings.Contains(d.log.String(), "cannot") && strings.HasPrefix(path, "archives/") {
		t.Error("the archive no longer takes commits")
	}
	if !long {
		return
	}
	d.start()
	if d.ready(); strings.Contains(d.log.String(), "level=WARN") {
		t.Error("the next start finds more to mend")
	}
	d.agree()
}

func TestDamageByDeletionWhileRunning(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"derived", "history", "."} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			d := serve(t, numberedNotes(20))
			texts := []string{"first\n", "second\n", "third\n"}
			d.do("PUT /v1/notes/a.md", texts[0]).want(http.StatusCreated)
			eventually(t, func() error { return os.RemoveAll(filepath.Join(d.vaultState(), victim)) })
			for _, text := range texts[1:] {
				d.do("PUT /v1/notes/a.md", text).want(http.StatusOK)
			}
			d.recovered()
			d.found("common", 20)
			revision := d.status().Revision
			d.kill()
			d.start()
			if s := d.ready(); s.Revision != revision {
				t.Errorf("the revision went from %d to %d", revision, s.Revision)
			}
			for _, text := range texts {
				d.do("GET /v1/history/a.md?hash="+hashOf(text), nil).want(http.StatusOK)
			}
		})
	}
}
