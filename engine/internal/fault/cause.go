package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"syscall"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// From gives a lower layer's error the code and the advice that it calls for.
func From(err error) error {
	var coded *Error
	var refused *edit.Error
	switch {
	case err == nil, errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.As(err, &coded):
		return coded
	case errors.As(err, &refused):
		e := &Error{Code: Code(refused.Code), Detail: refused.Detail, Headings: Headings(refused.Headings)}
		if e.Code == CodeMatchCount {
			e.Matches = &refused.Matches
		}
		return e
	}
	code, advice := CodeInternal, "try again, and run `syncd doctor` if it persists"
	switch {
	case errors.Is(err, vault.ErrDiskFull), errors.Is(err, history.ErrDiskFull), errors.Is(err, kv.ErrDiskFull), errors.Is(err, syscall.ENOSPC):
		code, advice = CodeDiskFull, "nothing was changed; free some space and try again"
	case IsExhausted(err) && runtime.GOOS == "darwin": // Go has raised the process's own limit as far as the kernel's
		code, advice = CodeOverloaded, "try again shortly, or raise the limit on open files (sysctl kern.maxfilesperproc) and restart"
	case IsExhausted(err):
		code, advice = CodeOverloaded, "try again shortly, or raise the limit on open files (ulimit -n)"
	case errors.Is(err, vault.ErrBusy):
		code, advice = CodeFileBusy, "nothing was changed; try again when that program has finished with it"
	case errors.Is(err, vault.ErrEvicted):
		code, advice = CodeVaultUnavailable, "nothing was changed; go online or download it, and have the drive keep the vault on this device"
	case runtime.GOOS == "darwin" && errors.Is(err, syscall.EPERM) && !errors.Is(err, vault.ErrReadOnly):
		code, advice = CodeForbidden, "macOS may be withholding a privacy grant; `syncd doctor` says which"
	case errors.Is(err, vault.ErrNameRefused):
		code, advice = CodeInvalidPath, `choose another name; FAT and exFAT allow none of \ : * ? " < > |`
	case errors.Is(err, vault.ErrUnavailable):
		code, advice = CodeVaultUnavailable, "syncd resumes by itself when the folder is back"
	case errors.Is(err, vault.ErrReadOnly):
		code, advice = CodeReadOnly, "nothing was changed; check the permissions of the file and its folder"
	case errors.Is(err, fs.ErrPermission):
		code, advice = CodeForbidden, "let the user that runs syncd read it"
	case errors.Is(err, vault.ErrInvalidPath):
		code, advice = CodeInvalidPath, "give a path relative to the vault, with / between its parts"
	case errors.Is(err, vault.ErrSymlink), errors.Is(err, vault.ErrNotRegular):
		code, advice = CodeInvalidPath, "syncd reads and writes only ordinary files in ordinary folders"
	case errors.Is(err, vault.ErrTooLarge):
		code, advice = CodeTooLarge, "a note may be 32 MiB at most; split it in an editor"
	case errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.EILSEQ):
		code, advice = CodeInvalidPath, "choose another path"
	case IsDerivedDamage(err):
		code, advice = CodeOverloaded, "it is being rebuilt from the files, so try again shortly"
	case errors.Is(err, history.ErrGone):
		code, advice = CodeNotFound, "list the note's history for the versions that are"
	case errors.Is(err, history.ErrDamaged):
		advice = "restart syncd, which sets the damage aside and keeps what it can"
	}
	return &Error{Code: code, Detail: fmt.Sprintf("%v; %s", err, advice), cause: err}
}

// IsDerivedDamage reports an error that only rebuilding Badger and Bluge will mend.
func IsDerivedDamage(err error) bool {
	return errors.Is(err, kv.ErrDamaged) || errors.Is(err, index.ErrDamaged) || errors.Is(err, note.ErrRecord)
}

// IsExhausted reports a shortage in the system, which says nothing about a file.
func IsExhausted(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}

// Closed is the error of a call that meets a vault that is closing.
func Closed() error {
	return Errorf(CodeVaultUnavailable, "the vault is being closed; try again shortly")
}

// IsAbsent reports that a file, or its folder, does not exist.
func IsAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// NoteTooLarge is the error for a note that is over the limit.
func NoteTooLarge(path string) error {
	return At(path, Errorf(CodeTooLarge, "%q is over the limit of %d MiB for a note; split it in an editor", path, note.MaxSize>>20))
}
