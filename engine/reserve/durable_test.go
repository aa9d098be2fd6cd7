package reserve

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func (f *fixture) git(args ...string) string {
	f.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		f.t.Skip("needs git")
	}
	out, err := exec.Command("git", append([]string{"-C", filepath.Join(f.state, "archives", "notes")}, args...)...).CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// sound has real Git check the archive, and count its commits.
func (f *fixture) sound(commits int) {
	f.t.Helper()
	f.git("fsck", "--strict", "--full")
	equal(f.t, f.git("status", "--porcelain"), "")
	equal(f.t, f.git("rev-list", "--count", "HEAD"), fmt.Sprint(commits))
}

func TestOneCallMakesOneCommit(t *testing.T) {
	f := newFixture(t)
	f.take(ann, "a.md", "b/*.md", "c")
	f.take(bob, "a.md") // refused, so there is nothing to record
	f.sound(1)
	equal(t, f.git("log", "--format=%s"), "file_reservation: Ann reserve a.md (+2 more)")
	if body := f.git("log", "--format=%b"); !strings.Contains(body, "- b/*.md") || !strings.Contains(body, "- c ") {
		t.Fatal(body)
	}
	f.git("gc", "-q")
	f.reopen()
	must(f.Release(ann, Selection{IDs: []int64{2}}))
	f.sound(2)
	equal(t, strings.Fields(f.git("ls-files")), "[file_reservations/1.json file_reservations/2.json file_reservations/3.json]")
	equal(t, strings.Contains(f.git("show", "HEAD:file_reservations/2.json"), `"released_ts": "2031-04-09T08:00:00Z"`), "true")
}

func TestAFailedCommitLosesNoLeaseAndIsMadeUp(t *testing.T) {
	f := newFixture(t)
	f.take(ann, "a.md")
	obstacle := filepath.Join(f.state, "archives", "notes", ".git", "syncd.tmp")
	must(0, os.Mkdir(obstacle, 0o700))
	f.take(ann, "b.md")
	f.take(bob, "c.md")
	f.reopen()
	equal(t, f.held(), "[Ann:a.md Ann:b.md Bob:c.md]")
	f.sound(1)
	must(0, os.Remove(obstacle))
	f.reopen()
	f.sound(3)
}

func TestADamagedArchiveIsSetAside(t *testing.T) {
	for _, file := range []string{"refs/heads/main", "objects"} {
		f := newFixture(t)
		f.take(ann, "a.md")
		path := filepath.Join(f.state, "archives", "notes", ".git", file)
		must(0, os.RemoveAll(path))
		if file != "objects" {
			must(0, os.WriteFile(path, nil, 0o600))
		}
		f.reopen()
		f.take(ann, "b.md")
		f.sound(1)
		equal(t, len(must(filepath.Glob(filepath.Join(f.state, "archives", "notes.damaged-*")))), "1")
	}
}

func TestPastLeasesDoNotPileUp(t *testing.T) {
	f := newFixture(t)
	for round := range 4 {
		var paths []string
		for i := range 75 {
			paths = append(paths, fmt.Sprintf("%d/%d.md", round, i))
		}
		f.take(ann, paths...)
		must(f.Release(ann, Selection{}))
	}
	f.reopen()
	f.take(ann, "last.md")
	f.sound(9)
	equal(t, len(strings.Fields(f.git("ls-files"))), fmt.Sprint(keepPast+1))
	equal(t, strings.Contains(f.git("count-objects", "-v"), "packs: 1"), "true")
}

func TestADamagedStoreIsSetAsideAndNeverBelieved(t *testing.T) {
	f := newFixture(t)
	for i := range 12 {
		f.take(ann, fmt.Sprintf("%d.md", i))
	}
	want := f.held()
	must(0, f.Close())
	whole := must(os.ReadFile(filepath.Join(f.state, "reservations.db")))
	random, noticed := rand.New(rand.NewPCG(8, 1)), 0
	for round := range 120 {
		broken := bytes.Clone(whole)
		switch at := random.IntN(len(broken)); round % 6 {
		case 0:
			broken = broken[:at*min(round, 1)]
		case 1, 2:
			broken[at&^4095+at%48] ^= 1 << random.IntN(8) // a page's header
		default:
			broken[at] ^= 1 << random.IntN(8)
		}
		f.state = t.TempDir()
		must(0, os.WriteFile(filepath.Join(f.state, "reservations.db"), broken, 0o600))
		f.reopen()
		got := f.held()
		if slices.ContainsFunc(got, func(l string) bool { return !slices.Contains(want, l) }) || f.Notice == "" && len(got) != len(want) {
			t.Fatalf("round %d: %v (%s)", round, got, f.Notice)
		}
		if f.Notice != "" {
			noticed++
			aside := must(filepath.Glob(filepath.Join(f.state, "reservations.db.damaged-*")))
			equal(t, bytes.Equal(must(os.ReadFile(aside[0])), broken), "true")
		}
		must(f.Register(bob, "", ""))
	}
	if noticed < 20 {
		t.Fatalf("only %d rounds hit anything", noticed)
	}
}

func TestANewerStoreIsRefusedAndLeftAlone(t *testing.T) {
	f := newFixture(t)
	must(0, f.store.update(records{formatKey: []byte("2")}))
	must(0, f.Close())
	path := filepath.Join(f.state, "reservations.db")
	before := must(os.ReadFile(path))
	_, err := Open(f.state, Options{})
	if err == nil || !strings.Contains(err.Error(), "format 2") || !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Fatal(err)
	}
}

func TestKillLosesNoLeaseAndDoublesNoCommit(t *testing.T) {
	if state := os.Getenv("SYNCD_TEST_VICTIM"); state != "" {
		f := &fixture{t: t, state: state, dir: os.Getenv("SYNCD_TEST_VICTIM_DIR")}
		for f.reopen(); ; {
			fmt.Println("Ann:" + f.take(ann, fmt.Sprintf("%d.md", len(f.held()))).Granted[0].Pattern)
		}
	}
	f, random := newFixture(t), rand.New(rand.NewPCG(9, 9))
	var acknowledged []string
	for range 15 {
		must(0, f.Close())
		victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "SYNCD_TEST_VICTIM="+f.state, "SYNCD_TEST_VICTIM_DIR="+f.dir)
		lines := bufio.NewScanner(must(victim.StdoutPipe()))
		must(0, victim.Start())
		for first := true; lines.Scan(); first = false {
			if acknowledged = append(acknowledged, lines.Text()); first {
				time.AfterFunc(time.Duration(random.IntN(8000))*time.Microsecond, func() { _ = victim.Process.Kill() })
			}
		}
		must(0, lines.Err())
		_ = victim.Wait()
		f.reopen()
		held := f.held()
		if f.Notice != "" || slices.ContainsFunc(acknowledged, func(l string) bool { return !slices.Contains(held, l) }) {
			t.Fatalf("acknowledged %v, held %v; %s", acknowledged, held, f.Notice)
		}
		f.sound(len(held))
	}
}

func BenchmarkReserveAndRelease(b *testing.B) {
	for _, past := range []int{200, 10_000} {
		b.Run(fmt.Sprint(past, "_past"), func(b *testing.B) {
			f, paths := newFixture(b), make([]string, 200)
			for i := range paths {
				paths[i] = fmt.Sprintf("%d.md", i)
			}
			for range past / len(paths) {
				f.take(ann, paths...)
				must(f.Release(ann, Selection{}))
			}
			b.ReportAllocs()
			for b.Loop() {
				f.take(ann, "docs")
				must(f.Release(ann, Selection{}))
			}
		})
	}
}
