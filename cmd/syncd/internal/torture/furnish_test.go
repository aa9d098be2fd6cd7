//go:build linux

package torture

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine"
)

// The versions that a furnished vault's history holds, oldest first.
var past = map[string][]string{
	"Beds.md":     {"kale\n", "kale\nleeks\n", "kale\nleeks\nchard\n"},
	"Shed/Log.md": {strings.Repeat("a long day\n", 13000), "a short day\n"},
	"Gone.md":     {"soon gone\n"},
}

// furnish gives a running daemon some of every kind of state, and returns the
// secret of its named token.
func (d *daemon) furnish() (secret string) {
	d.t.Helper()
	for _, path := range slices.Sorted(maps.Keys(past)) {
		for _, text := range past[path] {
			if r := d.do("PUT /v1/notes/"+path, text, "Syncd-Agent", "gardener", "Idempotency-Key", hashOf(text)); !r.ok() {
				d.t.Fatal(r)
			}
		}
	}
	d.do("DELETE /v1/notes/Gone.md", nil).want(http.StatusOK)
	d.do("PUT /v1/notes/Pond.md", "frogs\n").want(http.StatusCreated)
	d.do("POST /v1/move", object{"from": "Pond.md", "to": "Water/Lake.md"}).want(http.StatusOK)
	d.do("POST /v1/reservations/projects", object{"human_key": "allotment"}).want(http.StatusOK)
	d.do("POST /v1/reservations/agents", object{"project_key": "allotment", "name": "holder"}).want(http.StatusOK)
	d.reserve("plots/**").want(http.StatusOK)
	made := d.do("POST /v1/tokens", object{"name": "reader", "read_only": true, "deny": []string{"Shed/**"}})
	return as[struct{ Token string }](made.want(http.StatusCreated)).Token
}

func (d *daemon) reserve(pattern string) reply {
	return d.do("POST /v1/reservations", object{"project_key": "allotment", "agent_name": "holder", "paths": []string{pattern}})
}

// losses lists the parts of a furnished state that are no longer there, by the
// file that held each. A part that is there and wrong fails the test.
func (d *daemon) losses(secret string) (lost []string) {
	t := d.t
	t.Helper()
	for path, texts := range past {
		for _, text := range texts {
			switch r := d.do("GET /v1/history/"+path+"?hash="+hashOf(text), nil); {
			case r.err != nil, r.ok() && r.body != text:
				t.Fatalf("a wrong version: %v", r)
			case !r.ok():
				lost = append(lost, "history")
			}
		}
	}
	switch r := d.do("GET /v1/notes/pond", nil); {
	case r.status == http.StatusNotFound:
		lost = append(lost, "history")
	case as[engine.Note](r).Path != "Water/Lake.md":
		t.Fatalf("a former permalink leads astray: %v", r)
	}

	if as := []string{"Authorization", "Bearer " + secret}; d.do("GET /v1/notes/Beds.md", nil, as...).status == http.StatusUnauthorized {
		lost = append(lost, "tokens.json")
	} else {
		d.do("GET /v1/notes/Beds.md", nil, as...).want(http.StatusOK)
		d.do("GET /v1/notes/Shed/Log.md", nil, as...).want(http.StatusNotFound)
		d.do("PUT /v1/notes/Beds.md", "weeds", as...).want(http.StatusForbidden)
	}

	switch r := d.do("GET /v1/reservations?project_key=allotment&include_released=true", nil); {
	case r.status == http.StatusNotFound, r.ok() && !strings.Contains(r.body, "path_pattern"):
		lost = append(lost, "reservations.db")
	case !strings.Contains(r.body, `"agent":"holder","path_pattern":"plots/**","exclusive":true`):
		t.Fatalf("a wrong reservation: %v", r)
	}
	return slices.Compact(lost)
}

// Copies of a state directory have this in place of the vault's own folder,
// whose name depends on where the vault is.
const portable = "vaults/VAULT/"

func (d *daemon) copyState() map[string]string {
	own := "vaults/" + filepath.Base(d.vaultState()) + "/"
	files := map[string]string{}
	for path, content := range filesUnder(d.t, d.state) {
		files[strings.Replace(path, own, portable, 1)] = content
	}
	return files
}

func (d *daemon) statePath(path string) string {
	if rest, own := strings.CutPrefix(path, portable); own {
		return filepath.Join(d.vaultState(), rest)
	}
	return filepath.Join(d.state, path)
}

// restored returns a daemon, not yet started, on copies of a vault and its state.
func restored(t *testing.T, vault, state map[string]string) *daemon {
	t.Helper()
	d := newDaemon(t, vault)
	for path, content := range state {
		must(t, os.MkdirAll(filepath.Dir(d.statePath(path)), 0o700))
		must(t, os.WriteFile(d.statePath(path), []byte(content), 0o600))
	}
	return d
}

// answers sums up what queries say of a vault, which no loss of state may change.
func (d *daemon) answers() string {
	d.t.Helper()
	var out strings.Builder
	for _, query := range []string{"common", "word3", "tag:t2", "leeks", `"short day"`} {
		for _, hit := range as[engine.SearchResult](d.do("GET /v1/search?limit=1000&sort=path&q="+query, nil).want(http.StatusOK)).Hits {
			fmt.Fprintln(&out, query, hit.Path, hit.Permalink, hit.Hash, hit.Snippets)
		}
	}
	return out.String()
}
