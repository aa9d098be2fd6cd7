package doctor

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestTheTrialTimesEachStepAndLeavesNothing(t *testing.T) {
	vault, temp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	findings := try(t.Context(), Setup{}, vault)
	timed := regexp.MustCompile(`a save was seen in \d+ ms, a rename in \d+ ms, a write in \d+ ms, a deletion in \d+ ms$`)
	if len(findings) < 2 || !findings[0].OK() || !timed.MatchString(findings[0].Detail) || findings[1].Check != "disk" {
		t.Fatalf("found %+v", findings)
	}
	if runtime.GOOS == "windows" && (len(findings) != 2 || !strings.HasPrefix(findings[1].Detail, "no exchange")) {
		t.Errorf("Windows lacks only the exchange, but found %+v", findings[1:])
	}
	for _, dir := range []string{vault, temp} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left in %s", left, dir)
		}
	}
}

func TestThePrivacyGrantIsNamedOnlyWhenItIsTheCause(t *testing.T) {
	const withheld, mode = "open x: operation not permitted", "open x: permission denied"
	for _, c := range []struct{ system, dir, failure, want string }{
		{"darwin", "/Users/a/Documents/Notes", withheld, "allow Documents Folder for syncd"},
		{"darwin", "/Users/a/Library/Mobile Documents/iCloud~md~obsidian/Documents/Notes", withheld, "allow iCloud Drive for syncd"},
		{"darwin", "/Users/a/Notes", withheld, "Full Disk Access"},
		{"darwin", "/Users/a/Documents/Notes", mode, ""},
		{"linux", "/home/a/Documents/Notes", withheld, ""},
	} {
		if got := PrivacyRemedy(c.system, c.dir, c.failure, "syncd"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
