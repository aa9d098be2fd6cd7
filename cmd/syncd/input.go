package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

var errEmptyInput = errors.New("standard input is empty, so nothing was written; to write nothing, give '' as the text")

// input reads all of standard input. Nothing at all is more often a failed
// pipeline than a wish to empty a note, so it is refused.
func (a *app) input(ctx context.Context) (string, error) {
	if terminal.Is(a.stdin) {
		a.hint("Type the text, then Ctrl-D on a line of its own.")
	}
	return interruptibly(ctx, func() (string, error) {
		data, err := io.ReadAll(io.LimitReader(a.stdin, engine.MaxNoteSize+1))
		switch {
		case err != nil:
			return "", fmt.Errorf("cannot read standard input: %w", err)
		case len(data) == 0:
			return "", errEmptyInput
		case len(data) > engine.MaxNoteSize:
			return "", fmt.Errorf("standard input is over the %s that a note may hold", humanSize(engine.MaxNoteSize))
		}
		return string(data), nil
	})
}

// streamedInput is input for what may not fit in memory. It waits for the first byte.
func (a *app) streamedInput(ctx context.Context) (io.Reader, error) {
	stream := bufio.NewReader(a.stdin)
	_, err := interruptibly(ctx, func() (string, error) {
		_, err := stream.Peek(1)
		return "", err
	})
	if errors.Is(err, io.EOF) {
		err = errEmptyInput
	}
	return stream, err
}

// attachmentInput is streamedInput, but with no daemon it first reads all of it
// into a temp file: whatever writes it may be waiting for a turn at the vault.
func (a *app) attachmentInput(ctx context.Context) (_ io.Reader, discard func(), err error) {
	discard = func() {}
	cfg, err := a.config()
	if err != nil {
		return nil, discard, err
	}
	stream, err := a.streamedInput(ctx)
	if _, running := daemon.Find(cfg.State); running || err != nil {
		return stream, discard, err
	}
	file, err := os.CreateTemp("", "syncd-input-")
	if err == nil {
		discard = func() { _, _ = file.Close(), os.Remove(file.Name()) }
		_, err = interruptibly(ctx, func() (string, error) {
			_, err := io.Copy(file, io.LimitReader(stream, engine.MaxFileSize+1)) // enough to be refused
			return "", err
		})
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, discard, fmt.Errorf("cannot hold standard input in %s; make room there, or start the daemon: %w", os.TempDir(), err)
	}
	return file, discard, nil
}

// confirm returns nil if a person at a terminal says yes.
func (a *app) confirm(ctx context.Context, question string) error {
	if !terminal.Is(a.stdin) || !a.err.Terminal {
		return errors.New("nothing was changed; add --yes to go ahead")
	}
	_ = a.out.Flush()
	a.err.Printf("%s [y/N] ", terminal.Bold.Of(question))
	_ = a.err.Flush()
	answer, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(a.stdin).ReadString('\n') })
	if answer = strings.ToLower(strings.TrimSpace(answer)); err != nil || answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

// interruptibly lets Ctrl-C end a read of standard input, which cannot be
// cancelled. The read is left to the end of the process, which comes next.
func interruptibly(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
