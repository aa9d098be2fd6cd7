//go:build linux

package torture

import (
	"bytes"
	endian "encoding/binary"
	"flag"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/syncd/syncd/engine"
)

var record = flag.String("record", "", "write today's formats to this new `folder` of testdata")

const settings = "version = 1\npoll = true\n\n[history]\nmax_age = \"3650d\"\n"

// TestRecordFormats makes a folder such as testdata/format1. Make one for each new
// format, and never change an old one: people have state that is like it.
func TestRecordFormats(t *testing.T) {
	if *record == "" {
		t.Skip("runs only with -record")
	}
	d := serve(t, nil)
	files := map[string]string{"config.toml": settings, "reader.secret": d.furnish()}
	d.stop()
	dropRecords(t, d.statePath("reservations.db"), "reservations", d.home) // the vault's own project, whose key is its path
	for path, content := range filesUnder(t, d.vault) {
		files["vault/"+path] = content
	}
	for path, content := range d.copyState() {
		// Git cannot hold the archives, which are repositories themselves.
		if !strings.Contains(path, "/derived/") && !strings.HasPrefix(path, "archives/") && content != "" && path != "token" {
			files["state/"+path] = content
		}
	}
	saveRecording(t, d, *record, files)
}

// unplace takes out of a recording what ties a vault's state to this machine's files.
func unplace(t *testing.T, files map[string]string) {
	delete(files, "state/"+portable+"folder.json")
	name, db := "state/"+portable+"history/history.db", filepath.Join(t.TempDir(), "history.db")
	must(t, os.WriteFile(db, []byte(files[name]), 0o600))
	dropRecords(t, db, "meta", "witness-")
	files[name] = filesUnder(t, filepath.Dir(db))["history.db"]
}

// saveRecording makes a folder of testdata, and never replaces one.
func saveRecording(t *testing.T, d *daemon, name string, files map[string]string) {
	unplace(t, files)
	must(t, os.Mkdir(filepath.Join("testdata", name), 0o755))
	for path, content := range files {
		if strings.Contains(content, d.home) {
			t.Fatalf("%s holds a path of this machine", path)
		}
		path = filepath.Join("testdata", name, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// dropRecords rewrites a bbolt file without the records that hold a text.
func dropRecords(t *testing.T, path, bucket, text string) {
	must(t, os.Rename(path, path+".old"))
	defer os.Remove(path + ".old")
	old, err := bolt.Open(path+".old", 0o600, nil)
	must(t, err)
	defer old.Close()
	must(t, old.Update(func(tx *bolt.Tx) error {
		c := tx.Bucket([]byte(bucket)).Cursor()
		for key, value := c.First(); key != nil; key, value = c.Next() {
			if bytes.Contains(value, []byte(text)) {
				return c.Delete()
			}
		}
		return nil
	}))
	fresh, err := bolt.Open(path, 0o600, nil)
	must(t, err)
	defer fresh.Close()
	must(t, bolt.Compact(fresh, old, 0))
}

func recorded(t *testing.T, dir string) (d *daemon, secret string) {
	d = restored(t, filesUnder(t, filepath.Join(dir, "vault")), filesUnder(t, filepath.Join(dir, "state")))
	files := filesUnder(t, dir)
	must(t, os.WriteFile(d.statePath("config.toml"), []byte(files["config.toml"]), 0o600))
	d.args = []string{"--config", d.statePath("config.toml")}
	return d, files["reader.secret"]
}

func TestRecordedStateOpensWhole(t *testing.T) {
	t.Parallel()
	dirs, _ := filepath.Glob("testdata/format*")
	if len(dirs) == 0 {
		t.Fatal("testdata has no recorded state")
	}
	for _, dir := range dirs {
		d, secret := recorded(t, dir)
		d.start()
		if s := d.ready(); s.Revision != 9 || s.Notes != 3 || s.Watching != "polling" || len(s.Warnings) > 0 {
			t.Errorf("%s: %+v", dir, s)
		}
		if lost := d.losses(secret); len(lost) > 0 || strings.Contains(d.log.String(), "level=WARN") {
			t.Errorf("%s did not open whole; lost: %v", dir, lost)
		}
		first := past["Beds.md"][0]
		d.do("PUT /v1/notes/Beds.md", first, "Syncd-Agent", "gardener", "Idempotency-Key", hashOf(first)).want(http.StatusCreated)
		if changes := as[engine.ChangeList](d.do("GET /v1/changes?since=0&by=gardener", nil).want(http.StatusOK)); changes.Total != 6 {
			t.Errorf("%s: %+v", dir, changes)
		}
		d.do("POST /v1/undo", object{"revision": 3}).want(http.StatusOK)
		if got := d.read("Beds.md"); got != past["Beds.md"][1] {
			t.Errorf("%s: an undo left %q", dir, got)
		}
		d.agree()
	}
}

func TestNewerFormatsAreRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	text := func(content string) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte(content), 0o600)) }
	}
	envelope := func(version string) func(*testing.T, string) {
		return text(`{"version": ` + version + `, "data": "of a shape that is yet to be invented"}`)
	}
	stamp := func(bucket, key string, change func(sealed []byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db, err := bolt.Open(path, 0o600, nil)
			must(t, err)
			defer db.Close()
			must(t, db.Update(func(tx *bolt.Tx) error {
				b := tx.Bucket([]byte(bucket))
				return b.Put([]byte(key), change(b.Get([]byte(key))))
			}))
		}
	}
	for path, raise := range map[string]func(*testing.T, string){
		"tokens.json": envelope("3"), "sessions.json": envelope("2"), "vaults.json": envelope("2"), portable + "folder.json": envelope("2"),
		"config.toml":         text("version = 2\nshiny = true\n"),
		portable + "revision": text("syncd revision ceiling, format 2: anything\n"),
		"reservations.db": stamp("reservations", "format", func([]byte) []byte {
			return append(endian.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte("format2"))), '2')
		}),
		portable + "history/history.db": stamp("meta", "state", func(sealed []byte) []byte {
			value := bytes.Replace(sealed[:len(sealed)-4], []byte(`ormat":1`), []byte(`ormat":3`), 1)
			return endian.BigEndian.AppendUint32(value, crc32.Checksum(slices.Concat([]byte("state"), value), crc32.MakeTable(crc32.Castagnoli)))
		}),
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			d, _ := recorded(t, "testdata/format1")
			raise(t, d.statePath(path))
			before := d.copyState()
			if d.tryStart() == nil { // a slow start listens before it has tried the vault
				d.do("GET /v1/status", nil).refused(http.StatusServiceUnavailable, engine.CodeVaultUnavailable)
				_, _ = d.log.Write([]byte(d.do("GET /v1/status", nil).body))
				d.stop()
			}
			if said := d.log.String(); !strings.Contains(said, filepath.Base(path)) || !strings.Contains(said, "upgrade") {
				t.Errorf("the refusal does not name the file and the remedy: %s", said)
			}
			for other, content := range d.copyState() {
				guarded := other == path || strings.HasPrefix(other, portable) && strings.HasPrefix(path, portable)
				if guarded && content != before[other] || strings.Contains(other, "damaged") {
					t.Errorf("%s was written", other)
				}
			}
			if _, err := os.Stat(d.statePath(path)); err != nil {
				t.Error(err)
			}
		})
	}
}
