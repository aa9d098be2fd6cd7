//go:build linux

package torture

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

var recordInterrupted = flag.String("record-interrupted", "", "write the state that a crash leaves today to this new `folder` of testdata")

// An account is what the clients of a daemon knew when it crashed.
type account struct {
	Writes   []keyedWrite
	Files    map[string]string // the vault after those writes
	Revision uint64
	Cookie   string
}

// A keyedWrite is a request that had an idempotency key, with its reply.
type keyedWrite struct {
	Route, Body string
	Headers     []string
	Status      int
	Reply       json.RawMessage
}

func (w keyedWrite) send(d *daemon, key int) reply {
	return d.do(w.Route, w.Body, append([]string{"Idempotency-Key", fmt.Sprint("key-", key)}, w.Headers...)...)
}

// recordedHome stands for the test's own folder in a recorded list of vaults.
const recordedHome = "$HOME"

// TestRecordInterruptedState makes a folder such as testdata/interrupted1: a receipt
// for each verb, a batch that is half made, a sign-in and an added vault. Like
// those of TestRecordFormats, it is never changed afterwards.
func TestRecordInterruptedState(t *testing.T) {
	if *recordInterrupted == "" {
		t.Skip("runs only with -record-interrupted")
	}
	d := serve(t, map[string]string{"Index.md": "See [[Pond]]. #plot\n"})
	var known account
	write := func(route, body string, headers ...string) {
		w := keyedWrite{Route: route, Body: body, Headers: headers}
		r := w.send(d, len(known.Writes))
		if !r.ok() {
			t.Fatal(r)
		}
		w.Status, w.Reply = r.status, json.RawMessage(r.body)
		known.Writes = append(known.Writes, w)
	}
	write("POST /v1/notes", `{"title": "Beds", "folder": "Plot", "content": "# Jobs\n\n- [ ] dig <deep> & wide\n", "tags": ["plot"], "properties": {"rows": 4}}`)
	write("PUT /v1/notes/Pond.md", "frogs\n", "If-None-Match", "*")
	write("PUT /v1/notes/Pond.md?merge=true", "frogs\nnewts\n", "If-Match", `"`+hashOf("frogs\n")+`"`, "Syncd-Agent", "gardener")
	write("PATCH /v1/notes/Plot/Beds.md", `{"ops": [{"op": "append", "section": "Jobs", "content": "- [ ] sow"},
		{"op": "replace", "find": "dig", "content": "fork", "count": 1}, {"op": "set_property", "key": "rows", "value": [5, "six"]},
		{"op": "add_tag", "tag": "spring"}]}`)
	write("POST /v1/move", `{"from": "Pond.md", "to": "Water/Lake.md"}`)
	write("PUT /v1/notes/Gone.md", "soon gone\n")
	write("DELETE /v1/notes/Gone.md", "")
	write("POST /v1/restore", `{"path": "Gone.md", "hash": "`+hashOf("soon gone\n")+`"}`)
	write("POST /v1/undo", fmt.Sprintf(`{"revision": %d}`, d.status().Revision))
	write("PUT /v1/files/seeds.csv", "kale,40\n")
	write("DELETE /v1/files/seeds.csv", "")
	write("POST /v1/edit", `{"query": "tag:plot", "ops": [{"op": "append", "content": "Checked."}]}`, "Syncd-Agent", "clerk")
	write("POST /v1/undo", `{"by": "clerk", "since": "2020-01-02T03:04:05Z"}`)
	write("POST /v1/tags/rename", `{"from": "plot", "to": "allotment"}`)
	write("POST /v1/batch", `{"writes": [{"action": "put", "path": "Shed/Tools.md", "content": "spade\n"}, {"action": "create", "title": "Compost"},
		{"action": "patch", "path": "Index.md", "ops": [{"op": "append", "content": "More."}]}, {"action": "move", "from": "Compost.md", "to": "Heap.md"}]}`)
	write("DELETE /v1/notes/Shed?folder=true", "")
	known.Files, known.Revision = filesUnder(t, d.vault), d.ready().Revision

	link := as[struct{ URL string }](d.do("POST /v1/signin-links", nil).want(http.StatusOK)).URL
	d.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	cookie, err := http.ParseSetCookie(d.do("GET "+strings.TrimPrefix(link, d.url), nil).want(http.StatusSeeOther).header.Get("Set-Cookie"))
	must(t, err)
	known.Cookie = cookie.Value
	must(t, os.Mkdir(filepath.Join(d.home, "trees"), 0o755))
	if r := d.do("POST /v1/vaults", object{"name": "orchard", "path": filepath.Join(d.home, "trees")}); !r.ok() {
		t.Fatal(r)
	}
	d.stop()

	files := crashInABatch(t, d)
	text, err := json.MarshalIndent(known, "", " ")
	must(t, err)
	files["account.json"] = string(text) + "\n"
	files["state/vaults.json"] = strings.ReplaceAll(files["state/vaults.json"], d.home, recordedHome)
	saveRecording(t, d, *recordInterrupted, files)
}

// crashInABatch returns the files that a crash would leave before a batch's last step.
// The binary has no such barrier, so this opens the stopped daemon's vault itself.
func crashInABatch(t *testing.T, d *daemon) map[string]string {
	writes := []engine.Write{
		engine.Put{Path: "Index.md", Content: []byte("half made\n")},
		engine.Put{Path: "New/Half.md", Content: []byte("half made\n")},
		engine.Delete{ID: "Heap.md"},
		engine.Move{From: "Water/Lake.md", To: "Sea.md", KeepLinks: true},
		engine.Put{Path: "Index.md", Content: []byte("half made, twice\n")},
		engine.Put{Path: "Plot/Beds.md", Content: []byte("never made\n")},
	}
	files, steps := map[string]string{}, 0
	intercept := func(point string) error {
		if point != "rename" {
			return nil
		}
		if steps++; steps != len(writes) {
			return nil
		}
		for path, content := range filesUnder(t, d.vault) {
			files["vault/"+path] = content
		}
		for path, content := range d.copyState() {
			if path == "sessions.json" || path == "vaults.json" || path == "token" || strings.HasPrefix(path, portable) && !strings.Contains(path, "/derived/") && content != "" {
				files["state/"+path] = content
			}
		}
		return nil
	}
	e, err := engine.Open(engine.Options{Dir: d.vault, StateDir: d.vaultState(), NoWatch: true, Intercept: intercept})
	must(t, err)
	defer e.Close()
	must(t, e.Ready(t.Context()))
	_, err = e.Batch(t.Context(), engine.Caller{}, writes, engine.WriteOptions{})
	must(t, err)
	if len(files) == 0 {
		t.Fatalf("the batch took only %d steps", steps)
	}
	return files
}

// reseal gives a state file of format 1 the checksum of the data that it now holds.
func reseal(t *testing.T, file string) string {
	var envelope struct{ Data json.RawMessage }
	must(t, json.Unmarshal([]byte(file), &envelope))
	var data bytes.Buffer
	must(t, json.Compact(&data, envelope.Data))
	return regexp.MustCompile(`"crc32": \d+`).ReplaceAllString(file, fmt.Sprintf(`"crc32": %d`, crc32.ChecksumIEEE(data.Bytes())))
}

// interrupted returns a daemon, not yet started, on a copy of a recording. The
// added vault is moved to the test's folder, and the sign-in's expiry to tomorrow.
// Receipts need no such help: history's clock gains at most an hour at a start.
func interrupted(t *testing.T, dir string) (d *daemon, known account) {
	state := filesUnder(t, filepath.Join(dir, "state"))
	tomorrow := fmt.Sprintf(`"expires": %q`, time.Now().AddDate(0, 0, 1).Format(time.RFC3339))
	state["sessions.json"] = reseal(t, regexp.MustCompile(`"expires": "[^"]*"`).ReplaceAllString(state["sessions.json"], tomorrow))
	d = restored(t, filesUnder(t, filepath.Join(dir, "vault")), state)
	must(t, os.WriteFile(d.statePath("vaults.json"), []byte(reseal(t, strings.ReplaceAll(state["vaults.json"], recordedHome, d.home))), 0o600))
	must(t, os.Mkdir(filepath.Join(d.home, "trees"), 0o755))
	must(t, os.WriteFile(filepath.Join(d.home, "trees", "Pear.md"), []byte("ripe\n"), 0o644))
	must(t, json.Unmarshal([]byte(filesUnder(t, dir)["account.json"]), &known))
	return d, known
}

func TestRecordedInterruptedStateOpensWhole(t *testing.T) {
	t.Parallel()
	dirs, _ := filepath.Glob("testdata/interrupted*")
	if len(dirs) == 0 {
		t.Fatal("testdata has no recorded state")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			d, known := interrupted(t, dir)
			if maps.Equal(filesUnder(t, d.vault), known.Files) || len(known.Writes) == 0 {
				t.Fatal("the recording has no half-made write, or no receipt")
			}
			d.start()
			unchanged := func(when string) {
				t.Helper()
				if s, files := d.ready(), filesUnder(t, d.vault); s.Revision != known.Revision || !maps.Equal(files, known.Files) {
					t.Fatalf("%s, revision %d has %q; want revision %d with %q", when, s.Revision, files, known.Revision, known.Files)
				}
			}
			unchanged("once the batch is rolled back")

			type results struct { // a write's, or a batch's
				engine.Result
				Results []engine.Result
			}
			for key, w := range known.Writes {
				var first results
				must(t, json.Unmarshal(w.Reply, &first))
				if r := w.send(d, key); r.status != w.Status || !reflect.DeepEqual(as[results](r), first) {
					t.Errorf("a retry got %v; want %d %s", r, w.Status, w.Reply)
				}
			}
			another := keyedWrite{Route: "PUT /v1/notes/Other.md", Body: "other\n"}
			another.send(d, 0).refused(http.StatusUnprocessableEntity, engine.CodeInvalidRequest)
			unchanged("after the retries")

			browser := func(cookie string) int {
				req := d.request("GET /v1/notes/Index.md", nil)
				req.Header.Del("Authorization")
				req.AddCookie(&http.Cookie{Name: "syncd_" + req.URL.Port(), Value: cookie})
				res, err := d.client.Do(req)
				must(t, err)
				must(t, res.Body.Close())
				return res.StatusCode
			}
			if got, stranger := browser(known.Cookie), browser("other"); got != http.StatusOK || stranger != http.StatusUnauthorized {
				t.Errorf("the signed-in browser got %d, and another got %d", got, stranger)
			}
			d.do("GET /v1/notes/Pear.md?vault=orchard", nil).want(http.StatusOK)
			d.agree()
			if strings.Contains(d.log.String(), "level=WARN") {
				t.Error("the daemon warned")
			}
		})
	}
}
