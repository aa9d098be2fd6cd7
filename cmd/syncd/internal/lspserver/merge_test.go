package lspserver_test

import (
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func (e *editor) agentEdits(op string) {
	e.t.Helper()
	e.Do("PATCH /v1/notes/n.md", `{"ops":[`+op+`]}`, "Syncd-Agent", "scribe").Want(200)
}

func (e *editor) agentAppends(line string) {
	e.t.Helper()
	e.agentEdits(`{"op":"append","content":"` + line + `"}`)
}

func (e *editor) wantOffers(want int) {
	e.t.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.offers != want {
		e.t.Errorf("the editor was sent %d edits, want %d", e.offers, want)
	}
}

// awaitLook returns once the server has looked at n.md after all that has happened so far.
// Its diagnostics name the version that they are for, so a change of nothing is answered too.
func (e *editor) awaitLook() {
	e.t.Helper()
	for range 2 {
		e.mu.Lock()
		delete(e.diagnostics, "n.md")
		e.mu.Unlock()
		e.set("n.md", e.text("n.md"))
		e.await("a look", func() bool { return e.diagnostics["n.md"] != nil })
	}
}

func (e *editor) answerOffers(answer func(workspaceEdit) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.onOffer = answer
}

func TestAnAgentsEditReachesTheBuffer(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, file, typed, want string }{
		{"elsewhere", "a\nb\n", "😀a\nb\n", "😀a\nb\nx\n"},
		{"both at the end", "a\n", "a\nmine\n", "a\nmine\nx\n"},
		{"on the last line", "a\n", "a mine\n", "a mine\nx\n"},
		{"CRLF and a hidden BOM", "\ufeffa\r\nb\r\n", "😀a\r\nb\r\n", "😀a\r\nb\r\nx\r\n"},
		{"CRLF shown as LF", "a\r\nb\r\n", "😀a\nb\n", "😀a\nb\nx\n"},
		{"no last line end", "a\nb", "😀a\nb", "😀a\nb\nx"},
		{"an empty file", "", "mine\n", "mine\nx\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			e := startEditor(t, files{"n.md": c.file})
			e.open("n.md")
			e.set("n.md", c.typed)
			e.agentAppends("x")
			e.awaitText("n.md", c.want)
			e.awaitLook()
			e.save("n.md")
			e.wantOffers(1)
			if got := e.ReadFile("n.md"); got != c.want {
				t.Errorf("the file holds %q", got)
			}
		})
	}
}

func TestAMergedEditThatIsDeletedStaysDeleted(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\nb\n"})
	e.open("n.md")
	e.set("n.md", "A\nb\n")
	e.agentAppends("x")
	e.awaitText("n.md", "A\nb\nx\n")
	e.set("n.md", "A\nb\n")
	e.agentAppends("y")
	e.awaitText("n.md", "A\nb\ny\n")
}

func TestACleanBufferIsLeftToTheEditor(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\n"})
	e.open("n.md")
	e.agentAppends("x")
	e.awaitLook()
	e.wantOffers(0)

	// It reloads a version that is not the last, and is typed in before the server looks.
	e.agentAppends("y")
	e.set("n.md", "a\nx\n")
	e.set("n.md", "a\nx\nmine\n")
	e.awaitText("n.md", "a\nx\nmine\ny\n")
}

func TestABufferThatWasNotReloadedCatchesUpOnceItIsTypedIn(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\n"})
	e.agentAppends("x")
	e.set("n.md", "a\n") // as it was read just before
	e.awaitLook()
	e.set("n.md", "A\n")
	e.awaitText("n.md", "A\nx\n")
}

func TestABufferThatOpensUnsavedKeepsItsChanges(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\nb\n"})
	e.set("n.md", "b\n")
	e.awaitLook()
	e.set("n.md", "mine\nb\n")
	e.agentAppends("x")
	e.awaitText("n.md", "mine\nb\nx\n")
}

func TestOnesOwnSaveIsNoChange(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\n"})
	e.open("n.md")
	e.set("n.md", "a\nsaved\n")
	e.set("n.md", "A\n")
	e.WriteFile("n.md", "a\nsaved\n") // and didSave is late
	e.awaitLook()
	e.wantOffers(0)
}

func TestAClashChangesNothingAndNamesTheWriter(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\nb\nc\n"})
	e.open("n.md")
	e.set("n.md", "new\na\nmine\nc\n")
	e.agentEdits(`{"op":"replace","find":"b","content":"theirs"},{"op":"append","content":"x"}`)
	if d := e.awaitDiagnostic("n.md", "scribe changed these lines"); e.cut(e.text("n.md"), d.Range) != "mine" {
		t.Errorf("%+v", d)
	}
	e.wantOffers(0)
	e.set("n.md", "new\na\ntheirs\nc\n")
	e.awaitText("n.md", "new\na\ntheirs\nc\nx\n")
	e.awaitNoDiagnostics("n.md")
}

func TestADeclinedEditIsADiagnostic(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\n"})
	e.answerOffers(func(workspaceEdit) bool { return false })
	e.open("n.md")
	e.set("n.md", "A\n")
	e.agentAppends("x")
	e.awaitDiagnostic("n.md", "scribe changed this note on disk, and the editor did not take")
	e.wantTexts(files{"n.md": "A\n"})
	e.wantOffers(1)
}

// In each case a key is pressed while the edit is on its way.
func TestAnEditThatCrossesAKeystrokeIsMadeOnce(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]func(e *editor) bool{
		"refused":                     func(e *editor) bool { e.set("n.md", "AB\nb\n"); return false },
		"dropped, but called applied": func(e *editor) bool { e.set("n.md", "AB\nb\n"); return true },
		"applied, and told with it":   func(e *editor) bool { e.set("n.md", "AB\nb\nx!\n"); return true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := startEditor(t, files{"n.md": "a\nb\n"})
			answered := make(chan struct{})
			e.answerOffers(func(workspaceEdit) bool {
				defer close(answered)
				e.answerOffers(nil)
				return first(e)
			})
			e.open("n.md")
			e.set("n.md", "A\nb\n")
			e.agentAppends("x")
			<-answered
			e.agentAppends("y")
			e.await("the second edit", func() bool { return strings.HasSuffix(e.texts["n.md"], "y\n") })
			if got := strings.Replace(e.text("n.md"), "!", "", 1); got != "AB\nb\nx\ny\n" {
				t.Errorf("the buffer holds %q", got)
			}
		})
	}
}

func TestASaveTakesInAnEditThatWasDropped(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\n"})
	e.answerOffers(func(workspaceEdit) bool { // as Neovim does while keys keep coming
		e.set("n.md", "AB\n")
		return true
	})
	e.open("n.md")
	e.set("n.md", "A\n")
	e.agentAppends("x")
	e.awaitText("n.md", "AB\n")
	// A save goes ahead without the edit if the machine is too slow, or if an offer is just then on its way.
	var edits []textEdit
	for deadline := time.Now().Add(time.Minute); len(edits) == 0 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		e.call("textDocument/willSaveWaitUntil", object{"textDocument": object{"uri": e.uri("n.md")}, "reason": 1}, &edits)
	}
	if got := e.edited(e.text("n.md"), edits...); got != "AB\nx\n" {
		t.Errorf("the save would hold %q", got)
	}
}

func TestASettingTurnsMergingOff(t *testing.T) {
	t.Parallel()
	e := newEditor(t, daemontest.Start(t, files{"n.md": "a\n"}))
	e.initialize(object{"merge": false})
	e.open("n.md")
	e.set("n.md", "A\n")
	e.agentAppends("x")
	e.awaitDiagnostic("n.md", "scribe changed this note on disk;")
	e.wantOffers(0)
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"syncd": object{"merge": true}}})
	e.awaitText("n.md", "A\nx\n")
}
