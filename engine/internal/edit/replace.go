package edit

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// A revision is a note's new text, and where it differs from the old.
type revision struct {
	text    string
	changes []change // in order
}

// A change is a stretch of the old text, and what the new has in its place.
type change struct{ old, new note.Span }

// replace puts content in place of each match, exactly: it adds no line or indent.
func replace(n *note.Note, op Op) (revision, error) {
	want := 1
	if op.Count != nil && !op.All {
		want = *op.Count
	}
	if op.Find == "" {
		return revision{}, invalid("find is empty; give the text to replace, or use append or prepend to add text")
	}
	if want < 1 {
		return revision{}, invalid("count is %d; give the number of matches that you expect, at least 1, or set all", want)
	}
	within := note.Span{End: len(n.Text)}
	if op.Section != "" {
		var err error
		if within, err = Section(n, op.Section, op.Occurrence); err != nil {
			return revision{}, err
		}
	}
	find := literalMatches
	if op.Regex {
		find = regexMatches
	}
	found, err := find(n.Text[within.Start:within.End], op, note.LineEnd(n.Text))
	switch {
	case err != nil:
		return revision{}, err
	case !op.All && found.count != want:
		return revision{}, wrongCount(n, op, found, within.Start, want)
	case found.size > maxText:
		return revision{}, tooLarge()
	case found.count == 0 || op.Find == op.Content && !op.Regex:
		return revision{text: n.Text}, nil
	}
	var b strings.Builder
	b.Grow(len(n.Text) + len(op.Content))
	var changes []change
	at := 0
	for s := range found.all {
		start, end := within.Start+s.start, within.Start+s.end
		if changes == nil || strings.ContainsAny(n.Text[at:start], "\r\n") {
			changes = append(changes, change{note.Span{Start: start}, note.Span{Start: b.Len() + start - at}})
		}
		b.WriteString(n.Text[at:start])
		b.WriteString(s.text)
		last := &changes[len(changes)-1]
		at, last.old.End, last.new.End = end, end, b.Len()
	}
	b.WriteString(n.Text[at:])
	return revision{b.String(), changes}, nil
}

func wrongCount(n *note.Note, op Op, found matches, offset, want int) error {
	for first := range found.all {
		e := refuse("match_count", "%.100q matches %d times, not %d, first at line %d; make find longer, or set count to %d",
			op.Find, found.count, want, note.LineAt(n.Text, offset+first.start), found.count)
		e.Matches = found.count
		return e
	}
	if op.Regex {
		return refuse("match_count", "the regex %.100q matches nothing; read the note, or set all if that is no fault", op.Find)
	}
	return refuse("match_count", "%.100q is not in the text; find is literal, so read the note and copy it exactly", op.Find)
}

// matches are what a replace finds, each with the text for its place.
type matches struct {
	count int
	size  int64 // of those texts, at most
	all   iter.Seq[splice]
}

func literalMatches(text string, op Op, eol string) (matches, error) {
	find, content := withLineEnd(op.Find, eol), withLineEnd(op.Content, eol)
	if !strings.Contains(text, find) {
		find = op.Find // a note with mixed line ends
	}
	forms := []string{find}
	// An accent can be spelled in two ways that look alike, and that a search takes for one.
	if op.All || !strings.Contains(text, find) {
		forms = append(forms, norm.NFC.String(find), norm.NFD.String(find))
		slices.Sort(forms)
		forms = slices.Compact(forms)
	}
	found := matches{all: occurrences(text, forms, content)}
	for range found.all {
		found.count++
	}
	found.size = int64(found.count) * int64(len(content))
	return found, nil
}

// occurrences puts content wherever one of the forms stands, from left to right.
func occurrences(text string, forms []string, content string) iter.Seq[splice] {
	return func(yield func(splice) bool) {
		next := slices.Repeat([]int{-1}, len(forms)) // each form's start; len(text) if it has no more
		for at := 0; ; {
			first := splice{start: len(text), text: content}
			for i, form := range forms {
				if next[i] < at {
					next[i] = len(text)
					if j := strings.Index(text[at:], form); j >= 0 {
						next[i] = at + j
					}
				}
				if next[i] < first.start {
					first.start, first.end = next[i], next[i]+len(form)
				}
			}
			at = first.end
			if first.start == len(text) || !yield(first) {
				return
			}
		}
	}
}

// These bound a regex's time, which is its length times the note's, and its memory.
const (
	maxRegex    = 8 << 10
	maxCaptures = 4 << 20 // matches times groups
)

// regexMatches matches as if every line ended in LF, so that "$" and "." mean
// the same in every note.
func regexMatches(text string, op Op, eol string) (matches, error) {
	re, err := compileRegex(op.Find, op.Content)
	if err != nil {
		return matches{}, err
	}
	plain, template := withLineEnd(text, "\n"), withLineEnd(op.Content, "\n")
	most := maxCaptures / (re.NumSubexp() + 1)
	found := re.FindAllStringSubmatchIndex(plain, most+1)
	if len(found) > most {
		return matches{}, refuse("too_large", "the regex matches over %d times; narrow it, or give a section", most)
	}
	if len(found) == 0 && !norm.NFC.IsNormalString(plain) && re.MatchString(norm.NFC.String(plain)) {
		return matches{}, refuse("match_count", `the regex would match, but the note spells its accents as marks of their own (NFD); allow for them with \pM, or leave regex out`)
	}
	// What follows the last line end is no line, for "^" or "$" to match in.
	if last := len(found) - 1; last >= 0 && found[last][0] == len(plain) && endsLine(plain) && !strings.Contains(op.Find, `\z`) {
		found = found[:last]
	}
	size, groups := int64(0), int64(strings.Count(template, "$"))
	for _, m := range found {
		size += int64(len(template)) + groups*int64(m[1]-m[0])
	}
	return matches{len(found), size, func(yield func(splice) bool) {
		inText, inPlain := 0, 0
		offset := func(at int) int {
			for ; inPlain < at; inText, inPlain = inText+1, inPlain+1 {
				if strings.HasPrefix(text[inText:], "\r\n") {
					inText++
				}
			}
			return inText
		}
		for _, m := range found {
			if !yield(splice{offset(m[0]), offset(m[1]), withLineEnd(string(re.ExpandString(nil, template, plain, m)), eol)}) {
				return
			}
		}
	}}, nil
}

var (
	groupReference = lazy.Regexp(`\$(?:\$|\{([\pL\p{Nd}_]+)\}|([\pL\p{Nd}_]+))`)
	// foreignReference is a group as sed and Python spell it.
	foreignReference = lazy.Regexp(`\\(?:([1-9])|g<(\w+)>)`)
)

// compileRegex also refuses content that names a group which the regex lacks,
// for which the library would write nothing, or that spells a group as \1.
func compileRegex(find, content string) (*regexp.Regexp, error) {
	if len(find) > maxRegex {
		return nil, invalid("a regex may be %d KiB at most; split it over several ops", maxRegex>>10)
	}
	re, err := regexp.Compile("(?m)" + find)
	if err != nil {
		return nil, invalid("find is not an RE2 regex (%s); mend it, or leave regex out for literal text", strings.Replace(err.Error(), "(?m)", "", 1))
	}
	hasGroup := func(group string) bool {
		number, err := strconv.Atoi(group)
		return err == nil && number <= re.NumSubexp() && group == strconv.Itoa(number) || slices.Contains(re.SubexpNames(), group)
	}
	for _, m := range foreignReference().FindAllStringSubmatch(content, -1) {
		if group := m[1] + m[2]; hasGroup(group) {
			return nil, invalid(`content has %.40s, which is no group here; write ${%.40s}. For that text itself, add an empty group () to the end of find, and write \${%d}%.40s`, m[0], group, re.NumSubexp()+1, m[0][1:])
		}
	}
	for _, m := range groupReference().FindAllStringSubmatch(content, -1) {
		if group := m[1] + m[2]; group != "" && !hasGroup(group) {
			return nil, invalid("content has %.40s, but the regex has no such group; write ${1} for a group, and $$ for a dollar sign", m[0])
		}
	}
	return re, nil
}
