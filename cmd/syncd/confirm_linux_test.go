package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openTerminal returns the two ends of a pseudo-terminal.
func openTerminal(t *testing.T) (person, program *os.File) {
	person, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { person.Close() })
	must(t, unix.IoctlSetPointerInt(int(person.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(int(person.Fd()), unix.TIOCGPTN)
	must(t, err)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	return person, program
}

func TestAYesIsForThePreviewThatWasShown(t *testing.T) {
	for other, wantA := range map[string]string{"chard\n": "kale\nsown\n", "kale too\n": "kale\n"} {
		dir, state := t.TempDir(), t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "a.md"), []byte("kale\n"), 0o644))
		person, program := openTerminal(t)
		cmd := exec.CommandContext(t.Context(), "syncd", "edit", "--vault", dir, "--state", state, "--where", "kale", "--append", "sown")
		cmd.Env, cmd.Stdin, cmd.Stderr = []string{"HOME=" + state, "NO_COLOR=1"}, program, program
		must(t, cmd.Start())
		must(t, program.Close())

		screen := bufio.NewReader(person)
		if question, err := screen.ReadString('?'); !strings.HasSuffix(question, "Change 1 note?") {
			t.Fatalf("%q, %v", question, err)
		}
		must(t, os.WriteFile(filepath.Join(dir, "b.md"), []byte(other), 0o644))
		_, err := person.WriteString("y\n")
		must(t, err)
		rest, _ := screen.ReadString(0) // until the command ends
		refused := cmd.Wait() != nil && strings.Contains(rest, "changed after that preview")

		a, _ := os.ReadFile(filepath.Join(dir, "a.md"))
		b, _ := os.ReadFile(filepath.Join(dir, "b.md"))
		if string(a) != wantA || string(b) != other || refused != (wantA == "kale\n") {
			t.Errorf("a.md has %q and b.md %q, after %q", a, b, rest)
		}
	}
}
