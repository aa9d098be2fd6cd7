package merge

import "strings"

// Continued merges for a program that went on writing at the end of base, and so made
// it late, while someone else made it now. It reports false if late is no such text, or
// if what was added has no sure place. Nothing of now is ever dropped.
func Continued(base, late, now string) (string, bool) {
	added, ok := strings.CutPrefix(late, base)
	if !ok || strings.Contains(late, "\x00") || strings.Contains(now, "\x00") { // UTF-16's lines end otherwise
		return "", false
	}
	if rest, ok := strings.CutPrefix(now, base); ok {
		// Both added at the end. The program's text goes first, since it may finish a line.
		if !atLineStart(base) {
			afterBreak, broken := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n")
			if rest != "" && !broken {
				return "", false
			}
			rest = afterBreak
		}
		return joinLines(late, rest), true
	}
	if merged, conflicts := Merge(base, now, late); len(conflicts) == 0 {
		return merged, true
	}
	if !atLineStart(base) {
		return "", false
	}
	return joinLines(now, added), true
}

func atLineStart(text string) bool { return text == "" || strings.HasSuffix(text, "\n") }

// joinLines puts b on a line of its own after a.
func joinLines(a, b string) string {
	if b == "" || atLineStart(a) {
		return a + b
	}
	if strings.Contains(a, "\r\n") {
		return a + "\r\n" + b
	}
	return a + "\n" + b
}

// DropsLines reports whether before has a line that after has less often.
func DropsLines(before, after string) bool {
	left := map[string]int{}
	for line := range strings.Lines(after) {
		left[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(before) {
		line = strings.TrimSpace(line)
		left[line]--
		if left[line] < 0 && line != "" {
			return true
		}
	}
	return false
}
