package engine

import (
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnExchangeOfTwoNamesIsTwoMoves(t *testing.T) {
	v := threeNotes(t)
	start := v.revision()
	v.must(unix.Renameat2(unix.AT_FDCWD, v.abs("1.md"), unix.AT_FDCWD, v.abs("2.md"), unix.RENAME_EXCHANGE))
	v.settle()
	wantStrings(t, slices.Sorted(slices.Values(v.changesSince(start))), "moved 1.md 2.md disk", "moved 2.md 1.md disk")
	v.wantHistoriesFollow()
}
