package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

const (
	// scratchPattern starts with a dot, so that neither syncd nor Obsidian lists the folder.
	scratchPattern = ".syncd-doctor-*"
	// stepTime leaves room for three rounds of polling.
	stepTime = 16 * time.Second
)

// A trial is a real engine on a scratch folder inside a vault, where the disk, its
// sync tool and the system's permissions are all the vault's own.
type trial struct {
	*engine.Engine
	dir string
}

// try saves, renames, writes and deletes a note, and reports how soon each was seen and
// which protections the disk lacks.
func try(ctx context.Context, s Setup, vault string) (findings []Finding) {
	failed := func(err error, remedy string) []Finding {
		return append(findings, Finding{"trial", fmt.Sprintf("in %s: %v", vault, err), cmp.Or(privacyRemedy(vault, err), remedy)})
	}
	state, err := os.MkdirTemp("", "syncd-doctor-")
	if err != nil {
		return failed(err, "Make room in the folder for temporary files.")
	}
	defer os.RemoveAll(state)
	dir, err := os.MkdirTemp(vault, scratchPattern)
	if err != nil {
		return failed(err, "Let this user write there, or serve with --read-only.")
	}
	defer func() {
		if err := os.RemoveAll(dir); err != nil {
			findings = failed(err, "Delete "+dir+".")
		}
	}()
	e, err := engine.Open(engine.Options{Dir: dir, StateDir: state, Poll: s.Poll})
	if err != nil {
		return failed(err, "Mend that, then run this again.")
	}
	defer e.Close()
	t := trial{e, dir}
	times, err := t.run(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return failed(err, "Serve with --poll, since this disk does not report its changes.")
	} else if err != nil {
		return failed(err, "Mend that, then run this again.")
	}
	findings = append(findings, Finding{"trial", "in " + vault + ", " + strings.Join(times, ", "), ""})
	lacking, err := t.lacking(ctx, s.Poll)
	if err != nil {
		return failed(err, "Mend that, then run this again.")
	}
	if len(lacking) == 0 {
		lacking = []string{"this disk has every protection"}
	}
	for _, detail := range lacking {
		findings = append(findings, Finding{"disk", detail, ""})
	}
	return findings
}

func (t trial) abs(path string) string { return filepath.Join(t.dir, filepath.FromSlash(path)) }

func (t trial) run(ctx context.Context) (times []string, err error) {
	const first, second = "a/b/first.md", "a/second.md"
	if err := errors.Join(t.Ready(ctx), os.MkdirAll(t.abs("a/b"), 0o777)); err != nil {
		return nil, err
	}
	for _, step := range []struct {
		name     string
		do       func() error
		word, at string // a search for word must then find the note at, or nothing
	}{
		{"a save", func() error { return os.WriteFile(t.abs(first), []byte("saved\n"), 0o666) }, "saved", first},
		{"a rename", func() error { return os.Rename(t.abs(first), t.abs(second)) }, "saved", second},
		{"a write", func() error { return t.put(ctx, second, "written\n") }, "written", second},
		{"a deletion", func() error { return os.Remove(t.abs(second)) }, "written", ""},
	} {
		start := time.Now()
		if err := step.do(); err != nil {
			return nil, fmt.Errorf("%s failed: %w", step.name, err)
		}
		if err := t.await(ctx, step.word, step.at); err != nil {
			return nil, fmt.Errorf("%s was not seen within %v: %w", step.name, stepTime, err)
		}
		times = append(times, fmt.Sprintf("%s in %d ms", step.name, time.Since(start).Milliseconds()))
	}
	times[0] = strings.Replace(times[0], " in ", " was seen in ", 1)
	return times, nil
}

func (t trial) put(ctx context.Context, path, text string) error {
	_, err := t.Write(ctx, engine.Caller{}, engine.Put{Path: path, Content: []byte(text)}, engine.WriteOptions{})
	return err
}

// await asks by a search, since reading a note goes to the disk and would prove nothing.
func (t trial) await(ctx context.Context, word, path string) error {
	ctx, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	for {
		found, err := t.Search(ctx, engine.Caller{}, engine.SearchRequest{Query: word})
		if err != nil || path == "" && len(found.Hits) == 0 || len(found.Hits) == 1 && found.Hits[0].Path == path {
			return err
		}
		select {
		case <-time.After(2 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// lacking lists what syncd cannot do on this disk, and what follows from each.
func (t trial) lacking(ctx context.Context, pollAsked bool) (lacking []string, err error) {
	if status := t.Status(engine.Caller{}); status.Watching != "events" && !pollAsked {
		lacking = append(lacking, "no events, so a query can miss a save for some seconds: "+strings.Join(status.Warnings, "; "))
	}
	if !t.ExchangesNames() {
		lacking = append(lacking, "no exchange of two names, so a save in the instant between a write's last check and its rename can be lost")
	}
	refused, err := t.refusesOpenFile(ctx)
	if err == nil && !refused {
		lacking = append(lacking, "no word of who has a file open, so a write waits only until the file is still; what such a program writes later is put back or reported")
	}
	return lacking, err
}

// refusesOpenFile holds a note open for writing, as a slow editor does, and writes it through the engine.
func (t trial) refusesOpenFile(ctx context.Context) (bool, error) {
	const path = "held.md"
	if err := t.put(ctx, path, "old\n"); err != nil {
		return false, err
	}
	editor, err := os.OpenFile(t.abs(path), os.O_WRONLY, 0)
	if err != nil {
		return false, err
	}
	defer editor.Close()
	err = t.put(ctx, path, "new\n")
	if refusal, ok := errors.AsType[*engine.Error](err); ok && refusal.Code == engine.CodeFileBusy {
		return true, nil
	}
	return false, err
}
