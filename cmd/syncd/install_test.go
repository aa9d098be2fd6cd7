package main

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
)

// One file whose name a module's zip cannot hold makes go install fail for everyone.
func TestEveryFileNameFitsInAModule(t *testing.T) {
	files, err := exec.Command("git", "-C", "../..", "ls-files", "-z").Output()
	if err != nil {
		t.Skip("not a Git checkout")
	}
	for path := range strings.SplitSeq(string(files), "\x00") {
		for _, r := range path {
			if !unicode.IsLetter(r) && !strings.ContainsRune("0123456789/!#$%&()+,-.=@[]^_{}~ ", r) {
				t.Errorf("%q: go install refuses a file name with %q", path, r)
			}
		}
	}
}
