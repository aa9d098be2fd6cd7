//go:build torture && unix

package mcpbridge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
)

const folders, notesEach = 3, 4

// A field is a vault, and the agents and the editor that compete in it.
type field struct {
	t                    *testing.T
	binary, vault, state string

	holders                                  [folders][notesEach]atomic.Int32
	grants, conflicts, refused, saves, found atomic.Int64
	lines                                    sync.Map // each acknowledged line, to its note
}

func notePath(folder, n int) string { return fmt.Sprintf("contested-%d/note-%d.md", folder, n) }

func newField(t *testing.T) *field {
	root := t.TempDir()
	f := &field{t: t, binary: filepath.Join(root, "syncd"), vault: filepath.Join(root, "vault"), state: filepath.Join(root, "state")}
	if out, err := exec.Command("go", "build", "-o", f.binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if source := os.Getenv("SYNCD_TEST_VAULT"); source != "" {
		if err := os.CopyFS(f.vault, os.DirFS(source)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range folders * notesEach {
		path := filepath.Join(f.vault, notePath(i/notesEach, i%notesEach))
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte("# Log\n"), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	t.Cleanup(func() { f.signal(syscall.SIGTERM) })
	return f
}

func (f *field) command(args ...string) *exec.Cmd {
	cmd := exec.Command(f.binary, append(args, "--vault", f.vault, "--state", f.state)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + filepath.Dir(f.state), "SYNCD_ADDR=127.0.0.1:0"}, os.Stderr
	return cmd
}

// signal stops the daemon that the bridges started.
func (f *field) signal(sig syscall.Signal) {
	if info, ok := daemon.Find(f.state); ok {
		for err := syscall.Kill(info.PID, sig); err == nil && ok; _, ok = daemon.Find(f.state) {
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

type answer struct {
	Code, Detail       string
	Total, Released    int
	Granted, Conflicts []json.RawMessage
}

func (f *field) connect(name string) func(tool string, args map[string]any) answer {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "torture"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: f.command("mcp")}, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = session.Close() })
	call := func(tool string, args map[string]any) (a answer) {
		result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			f.t.Fatalf("%s: %v", tool, err)
		}
		data, _ := json.Marshal(result.StructuredContent)
		if err := json.Unmarshal(data, &a); err != nil || result.IsError && a.Code != "reserved" {
			f.t.Fatalf("%s: %v %s", tool, err, result.Content[0].(*mcp.TextContent).Text)
		}
		return a
	}
	call("register_agent", map[string]any{"name": name})
	return call
}

func (f *field) agent(id int, seed uint64, until time.Time) {
	call, random := f.connect(fmt.Sprint("agent", id)), rand.New(rand.NewPCG(seed, uint64(id)))
	for round := 0; time.Now().Before(until) && !f.t.Failed(); round++ {
		folder, n := random.IntN(folders), random.IntN(notesEach)
		path, line := notePath(folder, n), fmt.Sprintf("mark%dx%dz", id, round)
		pattern, covered := path, f.holders[folder][n:n+1]
		if random.IntN(2) == 0 {
			pattern, covered = filepath.Dir(path)+[]string{"", "/*.md", "/**"}[random.IntN(3)], f.holders[folder][:]
		}
		mine := len(call("file_reservation_paths", map[string]any{"paths": []string{pattern}}).Granted) == 1
		if mine {
			f.grants.Add(1)
			for i := range covered {
				if covered[i].Add(1) != 1 {
					f.t.Errorf("two agents hold leases that overlap %s", pattern)
				}
			}
		} else {
			f.conflicts.Add(1)
		}
		// Without the lease it tries all the same, and succeeds only if that note is free.
		if edit := call("edit_note", map[string]any{"identifier": path, "operation": "append", "content": line}); edit.Code == "" {
			f.lines.Store(line, path)
			if f.found.Add(1); call("search_notes", map[string]any{"query": line}).Total != 1 {
				f.t.Errorf("%s is not found right after it was written", line)
			}
		} else if f.refused.Add(1); mine {
			f.t.Errorf("the holder of %s was refused: %s", pattern, edit.Detail)
		}
		if mine {
			for i := range covered {
				covered[i].Add(-1)
			}
			if call("release_file_reservations", nil).Released != 1 {
				f.t.Errorf("%s was not released", pattern)
			}
		}
	}
}

// editor saves notes of its own in the contested folders, and others in the vault.
func (f *field) editor(seed uint64, until time.Time) {
	paths, _ := filepath.Glob(filepath.Join(f.vault, "*", "*.md"))
	random := rand.New(rand.NewPCG(seed, 99))
	for ; time.Now().Before(until); time.Sleep(20 * time.Millisecond) {
		path := paths[random.IntN(len(paths))]
		if strings.Contains(path, "contested-") || random.IntN(2) == 0 {
			path = filepath.Join(f.vault, notePath(random.IntN(folders), notesEach+random.IntN(2)))
		}
		old, _ := os.ReadFile(path)
		if os.WriteFile(path+"~", fmt.Appendf(old, "saved %d\n", f.saves.Add(1)), 0o644) != nil || os.Rename(path+"~", path) != nil {
			f.t.Error("cannot save", path)
		}
	}
}

func (f *field) audit() {
	f.lines.Range(func(line, path any) bool {
		if data, _ := os.ReadFile(filepath.Join(f.vault, path.(string))); strings.Count(string(data), line.(string)+"\n") != 1 {
			f.t.Errorf("%s is not in %s exactly once", line, path)
		}
		return true
	})
	time.Sleep(time.Second) // the editor's last saves
	if out, err := f.command("verify").Output(); err != nil {
		f.t.Errorf("verify: %v\n%s", err, out)
	}
	if out, err := exec.Command("git", "-C", filepath.Join(f.state, "archives", "vault"), "fsck", "--strict").CombinedOutput(); err != nil {
		f.t.Errorf("git fsck: %v\n%s", err, out)
	}
}

func TestTenAgentsAndAnEditorShareAVault(t *testing.T) {
	f, seed := newField(t), rand.Uint64()
	t.Log("seed", seed)
	until := time.Now().Add(time.Minute)
	var all sync.WaitGroup
	for id := range 10 { // no daemon runs yet, so all ten start one
		all.Go(func() { f.agent(id, seed, until) })
	}
	all.Go(func() { f.editor(seed, until) })
	all.Wait()
	t.Logf("%d leases, %d conflicts, %d edits acknowledged and found, %d refused as reserved, %d outside saves",
		f.grants.Load(), f.conflicts.Load(), f.found.Load(), f.refused.Load(), f.saves.Load())
	if f.conflicts.Load() == 0 || f.refused.Load() == 0 {
		t.Error("the agents never met")
	}
	f.audit()
}

func TestAnAgentKeepsItsNameAndLeaseAcrossAKill(t *testing.T) {
	f := newField(t)
	holder, other := f.connect("holder"), f.connect("other")
	holder("file_reservation_paths", map[string]any{"paths": []string{"contested-0"}})
	for i, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		f.signal(sig)
		edit := map[string]any{"identifier": notePath(0, 0), "operation": "append", "content": fmt.Sprint("after", i)}
		if holder("edit_note", edit).Code != "" || other("edit_note", edit).Code != "reserved" {
			t.Fatalf("the lease did not outlast %v", sig)
		}
		f.lines.Store(edit["content"], edit["identifier"])
	}
	f.audit()
}
