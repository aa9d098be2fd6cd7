package merge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// lostOf judges a save after the writes that made each version from the one before.
func lostOf(versions []string, save string) (lost []int) {
	var traces []*Trace
	for i := 1; i < len(versions); i++ {
		traces = append(traces, NewTrace(NewText(versions[i-1]), NewText(versions[i])))
	}
	for _, loss := range Lost(traces, NewText(versions[len(versions)-1]), NewText(save)) {
		lost = append(lost, loss.Write)
	}
	return lost
}

func TestWhichWritesASaveHasLost(t *testing.T) {
	// A "|" ends a line. The versions are separated by " > ".
	for _, c := range []struct {
		name, versions, save string
		lost                 []int
	}{
		{"an old buffer", "a| > a|agent line|", "a|", []int{0}},
		{"an old buffer with one more line", "a| > a|agent line|", "a|human line|", []int{0}},
		{"a line of the same shape", "a| > a|- added by the agent|", "a|- added by the person|", []int{0}},
		{"a line with the same number", "a| > a|agent line 1|", "a|editor line 1|", []int{0}},
		{"the next entry of a log", "- ran the backup 11| > - ran the backup 11|- ran the backup 12|", "- ran the backup 11|- ran the backup 13|", []int{0}},
		{"an edit of a line like the agent's", "water the ferns daily| > water the ferns daily|water the roses daily|", "water the ferns daily now|", []int{0}},
		{"the same heading over other text", "a| > a|## Log|- fired the kiln|", "a|## Log|- lunch|", []int{0}},
		{"a repeated line", "tick| > tick|tick|", "tick|mine|", []int{0}},
		{"a replacement", "the sky is blue|b| > the sky is green|b|", "the sky is blue|b|c|", []int{0}},
		{"a replacement, and the old line edited", "the sky is blue| > the sky is green|", "the sky is blue today|", []int{0}},
		{"a deletion", "a|old plan|b| > a|b|", "a|old plan|b|c|", []int{0}},
		{"a deletion, and the line edited", "a|the older plan|b| > a|b|", "a|the older plan, still good|b|", []int{0}},
		{"a deletion of words", "keep this but lose those words| > keep this|", "keep this but lose those words|x|", []int{0}},
		{"a property", "---|s: draft|---|a| > ---|s: done|---|a|", "---|s: draft|---|a|b|", []int{0}},
		{"a ticked task", "- [ ] call Bob| > - [x] call Bob|", "- [ ] call Bob today|", []int{0}},
		{"a link repair", "see [[Kiln]] for more| > see [[Oven]] for more|", "see [[Kiln]] for much more|", []int{0}},
		{"an indent", "- a|- b| > - a|  - b|", "- a|- b|- c|", []int{0}},
		{"a new order", "a|b|c| > c|a|b|", "a|b|c|d|", []int{0}},
		{"a new note", " > # Plan|by an agent|", "my own day|", []int{0}},
		{"an emptied file", "a| > a|b|", "", []int{0}},
		{"three writes", "a| > a|one| > a|one|two| > a|one|two|three|", "a|mine|", []int{0, 1, 2}},
		{"the writes since the editor read", "a| > a|step 1| > a|step 1|step 2|", "a|step 1|mine|", []int{1}},
		{"a write and its rewriting", "s: new| > s: open| > s: done|", "s: new|x|", []int{0, 1}},
		{"only the rewriting", "s: new| > s: open| > s: done|", "s: open|x|", []int{1}},
		{"a deletion whose new date stands", "at: 1|a|old plan| > at: 2|a|", "at: 2|a|old plan|b|", []int{0}},
		{"Chinese", "甲| > 甲|今天烧了窑|", "甲|明天去买菜|", []int{0}},

		{"typing elsewhere", "a| > a|agent line|", "first|a|agent line|", nil},
		{"typing on both sides", "a| > a|agent line|", "a|x|agent line|y|", nil},
		{"typing on the line", "a| > a|agent line|", "a|agent line, and a good deal more of my own|", nil},
		{"a rewording", "a| > a|The meeting is on Tuesday at noon|", "a|The meeting was moved to Wednesday at noon|", nil},
		{"a spelling", "a| > a|receeve|", "a|Receive|", nil},
		{"a rewording in Chinese", "甲| > 甲|今天烧了窑|", "甲|今天又烧了大窑|", nil},
		{"ticking the agent's task", "- [ ] a| > - [ ] a|- [ ] buy clay|", "- [ ] a|- [x] buy clay|", nil},
		{"wrapping it", "a| > a|one two three four five six|", "a|one two|three four|five six|", nil},
		{"moving it", "a|b| > a|b|agent line|", "agent line|a|b|", nil},
		{"deleting a part", "a| > a|first point|second point|", "a|second point|", nil},
		{"editing a repaired line", "see [[Kiln]] for more| > see [[Oven]] for more|", "see [[Oven]] for much more|", nil},
		{"deleting a ticked task", "a|- [ ] call Bob| > a|- [x] call Bob|", "a|", nil},
		{"typing where lines were deleted", "a|old plan|b| > a|b|", "a|new idea|b|", nil},
		{"typing after a deletion with a new date", "at: 1|a|old plan| > at: 2|a|", "at: 2|a|b|", nil},
		{"typing one deleted line again", "at: 1|first|second|third| > at: 2|", "at: 2|third|", nil},
		{"typing a heading that a longer write took out", "a|## Log| > a|the kiln was fired today|", "a|the kiln was fired today|## Log|", nil},
		{"typing in a new order", "a|b| > b|a|", "b|x|a|", nil},
		{"line ends and trailing space", "a| > a|agent line  |", "\ufeffa \r\nagent line", nil},
		{"UTF-16", "a| > a|b|", "\xff\xfea\x00\n\x00b\x00", nil},
		{"a write of white space", "a| > a  ||", "a|b|", nil},
		{"a write that was rewritten", "s: new| > s: open| > s: done|", "s: done|x|", nil},
		{"a write that was undone", "a| > a|b| > a|", "a|c|", nil},
	} {
		versions := strings.Split(strings.ReplaceAll(c.versions, "|", "\n"), " > ")
		if got := lostOf(versions, strings.ReplaceAll(c.save, "|", "\n")); !slices.Equal(got, c.lost) {
			t.Errorf("%s: lost %v, want %v", c.name, got, c.lost)
		}
	}
}

func TestOnlyTheVeryTextReturnsAWrite(t *testing.T) {
	for _, c := range []struct {
		before, after, from, to string
		want                    bool
	}{
		{"a\n", "a\nagent line 1\n", "a\nb\n", "a\nb\nagent line 1\n", true},
		{"a\n", "a\nagent line 1\n", "a\nb\n", "a\nb\nagent line 2\n", false},
		{"a\nb\n", "a\n", "a\nb\nc\n", "a\nc\n", true},
		{"a\nb\n", "a\n", "a\nb edited\n", "a\nb edited\nc\n", false},
		{"a\nb\n", "b\na\n", "a\nb\nc\n", "b\na\nc\n", true},
	} {
		if got := NewTrace(NewText(c.before), NewText(c.after)).Returns(NewText(c.from), NewText(c.to)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestALostWriteIsPlacedBelowTheLineThatItFollowed(t *testing.T) {
	trace := NewTrace(NewText("a\nb\nc\n"), NewText("a\nb\nnew\nc\n"))
	for save, want := range map[string]int{"a\nb\nc\n": 3, "x\ny\na\nb\nc\n": 5, "a\n": 1, "": 1} {
		if got := trace.LineIn(NewText(save)); got != want {
			t.Errorf("%q: line %d, want %d", save, got, want)
		}
	}
}

// BenchmarkLost is the worst case: a long write, and a save that is as long and all new.
func BenchmarkLost(b *testing.B) {
	var written, saved strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&written, "the agent wrote entry %d of its report\n", i)
		fmt.Fprintf(&saved, "a person typed thought %d on another day\n", i)
	}
	for b.Loop() {
		if lostOf([]string{"", written.String()}, saved.String()) == nil {
			b.Fatal("not lost")
		}
	}
}
