package engine

import (
	"strings"
	"testing"
)

func TestARevisionThatReadsAsAYearIsToldHowToGiveADate(t *testing.T) {
	v := newVault(t, nil)
	for since, ending := range map[uint64]string{
		2026:  "; if you meant the year, give a date, such as 2026-01-01",
		500:   "that list's revision",
		20260: "that list's revision",
	} {
		_, err := v.Changes(t.Context(), owner, ChangesRequest{Since: since})
		if wantCode(t, err, CodeRevisionConflict); !strings.HasSuffix(err.Error(), ending) {
			t.Errorf("since %d: %v", since, err)
		}
	}
}
