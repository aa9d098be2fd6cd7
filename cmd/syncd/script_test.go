package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"syncd": main}) }

// TestTranscripts runs testdata/*.txt, each with an empty home folder and a
// copy of the demo vault in $WORK/demo. These commands are added:
//
//	status N ARG...     runs syncd, and wants that exit status
//	await [FILE TEXT]   waits for the daemon to listen, or for TEXT to be in FILE
//	keep NAME [REGEXP]  puts the last command's output, or the first group of a match, in a variable
//	halt                stops the daemon, whoever started it
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "home", ".config"))
			env.Setenv("SYNCD_STATE", filepath.Join(env.WorkDir, "state"))
			env.Setenv("SYNCD_ADDR", "127.0.0.1:0")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Defer(func() { stopDaemon(filepath.Join(env.WorkDir, "state")) })
			return os.CopyFS(filepath.Join(env.WorkDir, "demo"), os.DirFS("../../fixtures/demo"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": wantStatus, "await": await,
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				text := ts.ReadFile("stdout")
				if len(args) > 1 {
					match := regexp.MustCompile(args[1]).FindStringSubmatch(text)
					if match == nil {
						ts.Fatalf("no match for %s", args[1])
					}
					text = match[1]
				}
				ts.Setenv(args[0], strings.TrimSpace(text))
			},
			"halt": func(ts *testscript.TestScript, _ bool, _ []string) { stopDaemon(ts.Getenv("SYNCD_STATE")) },
		},
	})
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec("syncd", args[1:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int }) //nolint:errorlint // not wrapped
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func stopDaemon(state string) {
	info, running := daemon.Find(state)
	if !running {
		return
	}
	if process, err := os.FindProcess(info.PID); err == nil && process.Signal(os.Interrupt) != nil {
		_ = process.Kill() // Windows has no interrupt
	}
	lock := flock.New(filepath.Join(state, "lock")) // the last thing that it lets go of
	_ = lock.Lock()
	_ = lock.Close()
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if len(args) == 0 {
			if _, ok := daemon.Find(ts.Getenv("SYNCD_STATE")); ok {
				return
			}
		} else if data, _ := os.ReadFile(ts.MkAbs(args[0])); strings.Contains(string(data), args[1]) {
			return
		}
	}
	ts.Fatalf("gave up waiting")
}
