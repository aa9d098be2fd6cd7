package kv

import (
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sys/windows"
)

func TestAFileThatAScannerHoldsIsNoDamage(t *testing.T) {
	dir := leakyDir(t)
	s := mustOpen(t, dir)
	m := model{1: {Doc: 1, Entry: []byte("kept"), Record: []byte("too")}}
	must(t, s.Apply([]Put{m[1]}, nil))
	must(t, s.Close())

	table := windows.StringToUTF16Ptr(filesIn(t, dir, "*.sst")[0])
	scanner, err := windows.CreateFile(table, windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, 0, 0)
	must(t, err)
	if _, err := Open(dir, 1); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("opening gave %v", err)
	}
	must(t, windows.CloseHandle(scanner))
	must(t, m.checkStore(mustOpen(t, dir)))
}

func TestAFullDiskIsKnownFromItsWordsAlone(t *testing.T) {
	flattened := fmt.Errorf("while truncating: %s", windows.ERROR_DISK_FULL.Error())
	if err := classify(flattened); !errors.Is(err, ErrDiskFull) || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
