package moment

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestAgreesWithMomentJS is run by `make test-moment`, which installs Moment.js.
func TestAgreesWithMomentJS(t *testing.T) {
	script := os.Getenv("SYNCD_TEST_MOMENT")
	if script == "" {
		t.Skip("run make test-moment")
	}
	random := rand.New(rand.NewPCG(1, 2))
	all := slices.Sorted(maps.Keys(tokens))
	all = append(all, slices.Sorted(maps.Keys(localised))...)
	layouts := []string{"", strings.Join(all, " ; "), "hmm hmmss Hmm Hmmss YYY ggg G [a]b] [[a]] [L] \\YYYY \\LL é ["}
	for range 20 {
		var joined strings.Builder
		for range 8 {
			joined.WriteString(all[random.IntN(len(all))] + []string{"", "", "-", "[T]"}[random.IntN(4)])
		}
		layouts = append(layouts, joined.String())
	}

	for _, name := range []string{"UTC", "America/New_York", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		times := edges(zone)
		nows := make([]int64, len(times))
		for i := range nows {
			nows[i] = times[i] + (random.Int64N(2e11)-1e11)>>random.IntN(26)
		}
		input, _ := json.Marshal(map[string]any{"layouts": layouts, "times": times, "nows": nows})
		node := exec.Command("node", script)
		node.Env, node.Stdin, node.Stderr = append(os.Environ(), "TZ="+name), bytes.NewReader(input), os.Stderr
		output, err := node.Output()
		var want [][]string
		if err != nil || json.Unmarshal(output, &want) != nil || len(want) != len(times) {
			t.Fatalf("node: %v", err)
		}
		for i, ms := range times {
			at, now := time.UnixMilli(ms).In(zone), time.UnixMilli(nows[i]).In(zone)
			for j, layout := range layouts {
				if got := Format(at, layout); got != want[i][j] {
					t.Fatalf("%v as %q:\n got %s\nwant %s", at, layout, got, want[i][j])
				}
			}
			if got, want := From(at, now), want[i][len(layouts)]; got != want {
				t.Errorf("%v from %v: %q, want %q", at, now, got, want)
			}
		}
		t.Logf("%s: %d tokens and %d layouts at %d times", name, len(all), len(layouts), len(times))
	}
}

// edges returns times around 30 year ends, and around every change of the clocks in those years.
func edges(zone *time.Location) (times []int64) {
	for year := 2000; year < 2030; year++ {
		for day := -7; day <= 8; day++ {
			times = append(times, time.Date(year, 1, day, (year+day)%24, year%60, day+7, year*1e5, zone).UnixMilli())
		}
		for _, month := range []time.Month{time.January, time.July} {
			if _, change := time.Date(year, month, 1, 0, 0, 0, 0, zone).ZoneBounds(); !change.IsZero() {
				times = append(times, change.UnixMilli()-1, change.UnixMilli(), change.Add(time.Hour).UnixMilli())
			}
		}
	}
	return times
}
