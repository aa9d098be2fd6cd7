package service

import (
	"context"
	"encoding/xml"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var awkward = []string{"/v/My Notes", `/v/it's "mine"`, "/v/100%h", "/v/$HOME ${USER}", `/v/a\nb\`, "/v/<a&b>;", "/v/庭"}

func definition(t *testing.T, system string, argv []string) (string, error) {
	t.Helper()
	s, err := New(Host{OS: system, Home: "/home/a&b"})
	if err != nil {
		t.Fatal(err)
	}
	return s.Definition(argv)
}

func TestUnitKeepsPathsAsPaths(t *testing.T) {
	for word, want := range map[string]string{
		"/v/plain":     `/v/plain`,
		"/v/My Notes":  `"/v/My Notes"`,
		`/v/it's`:      `"/v/it's"`,
		`/v/"q"\`:      `"/v/\"q\"\\"`,
		"/v/100%h":     `"/v/100%%h"`,
		"/v/${HOME}":   `"/v/$${HOME}"`,
		"/v/a\nUser=x": `"/v/a\nUser=x"`,
		"/v/na\xefve":  `"/v/na\xefve"`,
		";":            `";"`,
	} {
		if got := unitWord(word); got != want {
			t.Errorf("unitWord(%q) = %s, want %s", word, got, want)
		}
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	for _, name := range []string{"syncd", "my 100%h syncd", `it's "$syncd"`} {
		dir := t.TempDir()
		program := filepath.Join(dir, name)
		unit, err := definition(t, "linux", append([]string{program, "serve", "/v/two\nlines"}, awkward...))
		if err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(dir, unitName)
		if err := errors.Join(os.WriteFile(program, nil, 0o755), os.WriteFile(file, []byte(unit), 0o644)); err != nil {
			t.Fatal(err)
		}
		// A bad line is only a warning, with exit status 0.
		out, err := exec.Command("systemd-analyze", "verify", file).CombinedOutput()
		if err != nil || strings.Contains(string(out), unitName) {
			t.Errorf("systemd-analyze verify: %v\n%s\n%s", err, out, unit)
		}
	}
}

func TestPropertyListKeepsPathsAsPaths(t *testing.T) {
	argv := append([]string{"/bin/syncd", "serve"}, awkward...)
	text, err := definition(t, "darwin", argv)
	if err != nil {
		t.Fatal(err)
	}
	var plist struct {
		Args []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(text), &plist); err != nil || !slices.Equal(plist.Args, argv) {
		t.Errorf("arguments = %q, %v; want %q", plist.Args, err, argv)
	}
	for _, key := range []string{"<key>ProcessType</key>\n\t<string>Interactive</string>", "<key>MaterializeDatalessFiles</key>\n\t<true/>"} {
		if !strings.Contains(text, key) {
			t.Errorf("it lacks %s", key)
		}
	}
	if _, err := definition(t, "darwin", []string{"/bin/syncd", "/v/a\x01"}); err == nil {
		t.Error("a path that XML cannot hold was accepted")
	}
}

func TestWordsForAWindowsShell(t *testing.T) {
	for word, want := range map[string]string{
		`--vault`:             `--vault`,
		`C:\bin\syncd.exe`:    `"C:\bin\syncd.exe"`,
		`D:\it's mine & co`:   `"D:\it's mine & co"`,
		`D:\`:                 `"D:\."`,
		`D:\it's $HOME 100%x`: `'D:\it''s $HOME 100%x'`,
	} {
		if got := WindowsWord(word); got != want {
			t.Errorf("WindowsWord(%s) = %s, want %s", word, got, want)
		}
	}
}

func TestLaunchdLifeCycle(t *testing.T) {
	var loaded bool
	var calls []string
	host := Host{OS: "darwin", Home: t.TempDir(), UID: 501, Run: func(_ context.Context, argv ...string) (string, error) {
		if argv[1] == "print" {
			if !loaded {
				return "", errors.New("could not find service")
			}
			return "gui/501/syncd = {\n\tstate = running\n\tpid = 42\n}\n", nil
		}
		loaded = argv[1] != "bootout"
		calls = append(calls, argv[1]+" "+argv[2])
		return "", nil
	}}
	argv, ctx := []string{"/bin/syncd", "serve"}, t.Context()
	s, err := New(host)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Start(ctx); !errors.Is(err, errNotInstalled) {
		t.Errorf("Start before Install: %v", err)
	}
	if err := errors.Join(s.Install(ctx, argv), s.Install(ctx, argv), s.Start(ctx)); err != nil {
		t.Fatal(err)
	}
	if status, err := s.Status(ctx); err != nil || !status.Running || status.PID != 42 {
		t.Errorf("Status = %+v, %v", status, err)
	}
	if err := errors.Join(s.Stop(ctx), s.Uninstall(ctx)); err != nil {
		t.Fatal(err)
	}
	want := []string{"bootstrap gui/501", "bootout gui/501/syncd", "bootstrap gui/501", "kickstart gui/501/syncd", "bootout gui/501/syncd"}
	if !slices.Equal(calls, want) || s.installed() {
		t.Errorf("calls = %q, installed = %v; want %q, false", calls, s.installed(), want)
	}
}
