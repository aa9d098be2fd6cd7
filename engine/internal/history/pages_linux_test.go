package history

import (
	"os"
	"regexp"
	"testing"
	"time"
)

func TestReleasedPagesLeaveMemoryAndAreReadAgain(t *testing.T) {
	dir, texts := filled(t)
	s, err := Open(dir, time.Now())
	must(t, err)
	defer s.Close()
	resident := func() (kilobytes string) {
		maps, err := os.ReadFile("/proc/self/smaps")
		must(t, err)
		found := regexp.MustCompile(`(?s)` + regexp.QuoteMeta(s.file()) + `\n.*?Rss: +(\d+) kB`).FindSubmatch(maps)
		if found == nil {
			t.Fatalf("%s is not mapped", s.file())
		}
		return string(found[1])
	}
	for range 2 {
		if n := readable(t, s, texts); n != len(texts) || resident() == "0" {
			t.Fatalf("%d of %d versions were read, and %s KiB are resident", n, len(texts), resident())
		}
		s.ReleasePages()
		if left := resident(); left != "0" {
			t.Errorf("%s KiB are still resident", left)
		}
	}
}
