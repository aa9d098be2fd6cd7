//go:build linux

package torture

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

// A file is what a writer knows of one of its files.
type file struct {
	text     string
	versions []string // hashes that history owes
	deleted  bool
}

// A folder is one writer's files, by path.
type folder map[string]file

// set is a write through syncd, which owes history the old text and the new.
func (f folder) set(at, text string) {
	old, existed := f[at]
	if existed {
		old.versions = append(slices.Clone(old.versions), hashOf(old.text))
	}
	f[at] = file{text: text, versions: append(old.versions, hashOf(text))}
}

func (f folder) remove(at string) {
	f.set(at, f[at].text)
	f[at] = file{versions: f[at].versions, deleted: true}
}

func (f folder) texts() map[string]string {
	texts := map[string]string{}
	for at, file := range f {
		if !file.deleted {
			texts[at] = file.text
		}
	}
	return texts
}

// A write is a request, and what the folder is once it has been made.
type write struct {
	route, key string
	body       any
	headers    []string
	after      folder
}

// A writer has a folder to itself, and so knows what must be in it: the result
// of every write that was acknowledged, with all or none of the one in doubt.
type writer struct {
	*witness
	name    string
	r       *rand.Rand
	serial  int
	files   folder
	doubt   *write
	checked map[string]bool // versions that have been read back
	retired folder          // deleted, and looked at again only at the end
}

func (w *writer) fresh() string {
	w.serial++
	return fmt.Sprintf("%s-%d", w.name, w.serial)
}

func (w *writer) text() string {
	if w.r.IntN(150) == 0 { // large enough for a file of its own in history
		return w.fresh() + strings.Repeat(" some words to fill the page\n", 5000)
	}
	return "text " + w.fresh() + "\n"
}

func (w *writer) plan() *write {
	after := maps.Clone(w.files)
	paths := slices.Sorted(maps.Keys(w.files.texts()))
	notes := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return path.Ext(p) != ".md" })
	newPath := func() string { return fmt.Sprintf("%s/sub%d/%s.md", w.name, w.r.IntN(3), w.fresh()) }
	link := func(to string) string { return "[[" + strings.TrimSuffix(path.Base(to), ".md") + "]]" }
	if len(notes) < 4 {
		at, text := newPath(), w.text()
		after.set(at, text)
		return &write{route: "PUT /v1/notes/" + at, body: text, after: after}
	}
	w.r.Shuffle(len(notes), func(i, j int) { notes[i], notes[j] = notes[j], notes[i] })
	at, text := notes[0], w.text()
	move := func(to string) {
		after[to] = after[at]
		delete(after, at)
		for p, f := range after {
			if strings.Contains(f.text, link(at)) {
				after.set(p, strings.ReplaceAll(f.text, link(at), link(to)))
			}
		}
	}
	switch w.r.IntN(10) {
	case 0:
		after.remove(at)
		return &write{route: "DELETE /v1/notes/" + at, after: after}
	case 1, 2:
		to := newPath()
		move(to)
		return &write{route: "POST /v1/move", body: object{"from": at, "to": to}, after: after}
	case 3: // each step touches what an earlier one did
		to, made := newPath(), newPath()
		move(to)
		after.set(made, text)
		after.remove(notes[1])
		after.set(to, after[to].text+text)
		return &write{route: "POST /v1/batch", after: after, body: object{"writes": []object{
			{"from": at, "to": to}, {"path": made, "content": text}, {"action": "delete", "path": notes[1]},
			{"path": to, "ops": appendOp(text)["ops"]},
		}}}
	case 4:
		var writes []object
		for _, p := range notes[1:] {
			text := w.fresh() + " " + link(at) + "\n"
			after.set(p, text)
			writes = append(writes, object{"path": p, "content": text})
		}
		return &write{route: "POST /v1/batch", body: object{"writes": writes}, after: after}
	case 5: // an editor saves, and a write replaces that before any event can arrive
		saved := file{text: "saved " + w.fresh() + "\n", versions: w.files[at].versions}
		if err := save(w.d.path(at), saved.text); err != nil {
			w.d.t.Error(err)
		}
		w.files[at], after[at] = saved, saved
		after.set(at, text)
		return &write{route: "PUT /v1/notes/" + at, body: text, after: after}
	case 6:
		at = fmt.Sprintf("%s/picture%d.png", w.name, w.r.IntN(2))
		up := &write{route: "PUT /v1/files/" + at, body: text, after: after}
		if old, ok := after[at]; ok {
			up.headers = []string{"If-Match", `"` + hashOf(old.text) + `"`}
		}
		after.set(at, text)
		return up
	}
	after.set(at, after[at].text+text)
	return &write{route: "PATCH /v1/notes/" + at, body: appendOp(text), after: after}
}

// save is an editor's: a new file, renamed over the old.
func save(path, text string) error {
	temp := filepath.Join(filepath.Dir(path), ".editor-temp")
	if err := os.WriteFile(temp, []byte(text), 0o644); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func (w *writer) act() bool {
	next := w.plan()
	if w.r.IntN(3) == 0 {
		next.key = w.fresh()
		next.headers = append(next.headers, "Idempotency-Key", next.key)
	}
	return w.send(next)
}

func (w *writer) send(next *write) bool {
	if w.doubt = next; !w.wrote(w.d.do(next.route, next.body, next.headers...)) {
		return false
	}
	w.files, w.doubt = next.after, nil
	return true
}

func (w *writer) onDisk() map[string]string {
	texts := map[string]string{}
	for at, text := range filesUnder(w.d.t, w.d.path(w.name)) {
		texts[w.name+"/"+at] = text
	}
	return texts
}

func (w *writer) check(last bool) {
	t := w.d.t
	switch disk, doubt := w.onDisk(), w.doubt; {
	case !maps.Equal(disk, w.files.texts()) && (doubt == nil || !maps.Equal(disk, doubt.after.texts())):
		t.Fatalf("%s has\n%.60q\nbut was told\n%.60q\nand in doubt is %.60v", w.name, disk, w.files.texts(), doubt)
	case doubt == nil:
	case doubt.key != "": // whether or not it was made, asking again makes it once
		if !w.send(doubt) || !maps.Equal(w.onDisk(), doubt.after.texts()) {
			t.Fatalf("%s, repeated with its key, left\n%.60q\nand not\n%.60q", doubt.route, w.onDisk(), doubt.after.texts())
		}
		w.repeated++
	case maps.Equal(disk, w.files.texts()):
		w.undone++
	default:
		w.files = doubt.after
		w.done++
	}
	w.doubt = nil
	if last {
		maps.Copy(w.files, w.retired)
		clear(w.checked)
	}
	for at, f := range w.files {
		for _, hash := range f.versions {
			if w.checked[hash] {
				continue
			}
			if r := w.d.do("GET /v1/history/"+at+"?hash="+hash, nil); hashOf(r.body) != hash {
				t.Fatalf("a version is lost: %v\n%v", r, w.d.do("GET /v1/history/"+at, nil))
			}
			if w.checked[hash] = true; last {
				w.versions++
			}
		}
		if f.deleted {
			w.retired[at] = f
			delete(w.files, at)
		}
	}
}

// An appender adds lines to a note that others add to.
type appender struct {
	*witness
	name   string
	serial int
	lines  map[string][]string // acknowledged, by path
}

func (a *appender) act() bool {
	a.serial++
	at, line := fmt.Sprintf("shared/page%d.md", a.kills/10), fmt.Sprintf("%s says %d.", a.name, a.serial)
	body := appendOp(line)
	body["create"] = true
	if !a.wrote(a.d.do("PATCH /v1/notes/"+at, body)) {
		return false
	}
	a.lines[at] = append(a.lines[at], line)
	return true
}

func (a *appender) check(bool) {
	for at, lines := range a.lines {
		text := a.d.read(at)
		for _, line := range lines {
			if n := strings.Count(text, line); n != 1 {
				a.d.t.Fatalf("%s has the line %q %d times", at, line, n)
			}
		}
	}
}

type lease struct {
	ID      int64  `json:"id"`
	Pattern string `json:"path_pattern"`
}

func (d *daemon) leases() []lease {
	d.t.Helper()
	return as[struct {
		Leases []lease `json:"file_reservations"`
	}](d.do("GET /v1/reservations", nil).want(http.StatusOK)).Leases
}

// A holder takes and releases reservations.
type holder struct {
	*witness
	serial   int
	lastID   int64
	held     []lease
	released []lease
}

func (h *holder) act() bool {
	if len(h.held) > 3 {
		oldest := h.held[0]
		h.held = h.held[1:]
		if !h.heard(h.d.do("POST /v1/reservations/release", object{"agent_name": "holder", "file_reservation_ids": []int64{oldest.ID}})) {
			return false
		}
		h.released = append(h.released, oldest)
		return true
	}
	h.serial++
	r := h.d.do("POST /v1/reservations", object{"agent_name": "holder", "paths": []string{fmt.Sprintf("held/%d.md", h.serial)}})
	if !h.heard(r) {
		return false
	}
	granted := as[struct{ Granted []lease }](r).Granted
	if len(granted) != 1 || granted[0].ID <= h.lastID {
		h.d.t.Errorf("after lease %d: %v", h.lastID, r)
		return false
	}
	h.held, h.lastID = append(h.held, granted[0]), granted[0].ID
	h.reservations++
	return true
}

func (h *holder) check(bool) {
	listed := h.d.leases()
	for _, l := range h.held {
		if !slices.Contains(listed, l) {
			h.d.t.Fatalf("the reservation %v is lost; there are %v", l, listed)
		}
	}
	for _, l := range h.released {
		if slices.Contains(listed, l) {
			h.d.t.Fatalf("the reservation %v was released, and is back", l)
		}
	}
	if h.held, h.released = listed, nil; len(listed) > 0 {
		h.d.do("PUT /v1/notes/"+listed[0].Pattern, "x", "Syncd-Agent", "other").refused(http.StatusLocked, engine.CodeReserved)
	}
}
