package task

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"
)

// TestAgreesWithRRuleJS is run by `make test-rrule`, which installs the package.
func TestAgreesWithRRuleJS(t *testing.T) {
	script := os.Getenv("SYNCD_TEST_RRULE")
	if script == "" {
		t.Skip("run make test-rrule")
	}
	rules := []string{"every weekday", "every 2 weekdays", "every Friday the 13th", "every mon, wed and Sat", "every Sunday"}
	add := func(starts, ends []string) {
		for _, start := range starts {
			for _, end := range ends {
				rules = append(rules, "every "+start+end)
			}
		}
	}
	inMonth := []string{" on the 1st", " on the 15th and 29th", " on the last", " on the 2nd last", " on the first Monday", " on the last Friday",
		" on the 2nd last Sunday", " on the 1st Tuesday and 3rd Thursday", " on Saturday"}
	add([]string{"day", "3 days", "45 days", "month", "2 months", "18 months", "year", "4 years"}, []string{""})
	add([]string{"week", "2 weeks", "5 weeks"}, []string{"", " on Sunday", " on Monday", " on Tuesday, Friday", " on Saturday and Sunday", " on weekdays"})
	add([]string{"month", "2 months", "6 months", "January", "February", "April and December", "year", "2 years"}, inMonth)
	add([]string{"month", "March"}, []string{" on the 31st", " on the 5th Wednesday"})
	// After the 28th the plugin moves "every month" back to a day that exists, which rrule does not.
	var days []string
	for day := date(t, "2023-12-01"); day.Year() < 2026; day = day.AddDate(0, 0, 5) {
		if day.Day() <= 28 {
			days = append(days, day.Format(time.DateOnly))
		}
	}

	input, _ := json.Marshal(map[string][]string{"rules": rules, "days": days})
	node := exec.Command("node", script)
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	var want [][]string
	if err != nil || json.Unmarshal(output, &want) != nil || len(want) != len(rules) {
		t.Fatalf("node: %v", err)
	}
	for i, rule := range rules {
		for j, day := range days {
			c, err := Parse("🔁 "+rule+" 📅 "+day).Complete(time.Now(), Settings{})
			if got := Parse(c.Next).Date(Due); got != want[i][j] {
				t.Errorf("%s from %s: %s, %v; want %s", rule, day, got, err, want[i][j])
				break
			}
		}
	}
	t.Logf("%d rules from %d days", len(rules), len(days))
}
