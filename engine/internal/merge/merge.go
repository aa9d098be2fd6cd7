// Package merge compares and merges texts by line, and canvases by node and edge.
// A merge never writes a conflict marker and never drops a line that either side
// added without reporting a conflict. Lines end in LF, CRLF or CR, and the cost
// of a comparison is bounded whatever the input.
package merge

import (
	"slices"
	"strings"
)

// Conflict is a run of lines that the two sides changed in different ways.
type Conflict struct {
	Line               int // where it starts in the base, from 1
	Base, Ours, Theirs string
}

// Merge applies the changes from base to ours and from base to theirs. Edits of
// neighbouring lines merge, a change that both made is made once, and two
// insertions at one place are both kept, ours first. Where there is a conflict
// the result has our lines. The texts may be files' raw bytes, UTF-16 included.
// If one side is in Windows-1252 and the other in Unicode, the result is in
// Unicode, which can hold the text of both.
func Merge(base, ours, theirs string) (string, []Conflict) {
	if ours == base {
		return theirs, nil
	}
	if theirs == base || theirs == ours {
		return ours, nil
	}
	texts := [3]string{base, ours, theirs}
	var layouts [3]layout
	like, uniform := layout{lineEnd: "\n"}, true
	for i := range texts {
		texts[i], layouts[i] = unwrap(texts[i], like)
		if texts[i] != "" && layouts[i].open {
			texts[i] += layouts[i].lineEnd
		}
		like, uniform = layouts[0], uniform && layouts[i].uniform(texts[i])
	}
	b, o, t := layouts[0], layouts[1], layouts[2]
	result := layout{changed(b.bom, o.bom, t.bom), changed(b.lineEnd, o.lineEnd, t.lineEnd), changed(b.open, o.open, t.open)}
	toUnicode := o.isUnicode(texts[1]) || t.isUnicode(texts[2])
	for i := range texts {
		if toUnicode {
			texts[i] = asUTF8(texts[i])
		}
		if uniform {
			texts[i] = strings.ReplaceAll(texts[i], layouts[i].lineEnd, result.lineEnd)
		}
	}
	m := merger{base: split(texts[0])}
	for i := range m.sides {
		m.sides[i].lines = split(texts[i+1])
		m.sides[i].hunks = align(m.base, m.sides[i].lines)
	}
	m.run()
	if m.conflicts == nil {
		if conflicts := frontmatterConflict(texts[0], texts[1], texts[2], m.out.String()); conflicts != nil {
			return ours, conflicts
		}
	}
	return result.wrap(m.out.String()), m.conflicts
}

// side is one edited text, with the hunks of it that are still to be merged.
type side struct {
	lines
	hunks []hunk
}

type merger struct {
	base      lines
	sides     [2]side // ours, theirs
	done      int     // base lines before this are merged
	out       strings.Builder
	conflicts []Conflict
}

func (m *merger) run() {
	ours, theirs := &m.sides[0], &m.sides[1]
	for len(ours.hunks) > 0 || len(theirs.hunks) > 0 {
		switch {
		case len(theirs.hunks) == 0:
			m.take(ours, theirs)
		case len(ours.hunks) == 0:
			m.take(theirs, ours)
		case clash(ours.hunks[0], theirs.hunks[0]):
			m.settle()
		case ours.hunks[0].a1 <= theirs.hunks[0].a0:
			m.take(ours, theirs)
		default:
			m.take(theirs, ours)
		}
	}
	m.out.WriteString(m.base.cut(m.done, m.base.count()))
}

// clash reports whether two hunks have no order: they share a line, one inserts
// in the midst of the other, or both insert at one place.
func clash(x, y hunk) bool {
	return x.a0 < y.a1 && y.a0 < x.a1 || x.inserts() && y.inserts() && x.a0 == y.a0
}

func (m *merger) emit(from, to int, text string) {
	m.out.WriteString(m.base.cut(m.done, from))
	m.out.WriteString(text)
	m.done = to
}

// take applies the first hunk of s. An insertion that one side made alone, and
// the other as the edge of a larger hunk, is made once.
func (m *merger) take(s, other *side) {
	h := s.hunks[0]
	s.hunks = s.hunks[1:]
	if len(other.hunks) > 0 && other.hunks[0].a0 == h.a1 {
		next := other.hunks[0]
		if n := h.b1 - h.b0; h.inserts() && n <= growth(next) && s.cut(h.b0, h.b1) == other.cut(next.b0, next.b0+n) {
			return
		}
		if n := next.b1 - next.b0; next.inserts() && n <= growth(h) && s.cut(h.b1-n, h.b1) == other.cut(next.b0, next.b1) {
			other.hunks = other.hunks[1:]
		}
	}
	m.emit(h.a0, h.a1, s.cut(h.b0, h.b1))
}

func growth(h hunk) int { return h.b1 - h.b0 - (h.a1 - h.a0) }

// settle deals with the first hunks of both sides, which clash, and with all
// that clash with those in turn.
func (m *merger) settle() {
	ours, theirs := &m.sides[0], &m.sides[1]
	from := min(ours.hunks[0].a0, theirs.hunks[0].a0)
	to := max(ours.hunks[0].a1, theirs.hunks[0].a1)
	taken := [2]int{1, 1}
	for grew := true; grew; {
		grew = false
		for i, s := range m.sides {
			for ; taken[i] < len(s.hunks) && s.hunks[taken[i]].a0 < to; taken[i]++ {
				to, grew = max(to, s.hunks[taken[i]].a1), true
			}
		}
	}
	var versions [2][]string
	onlyDeletions := true
	for i, s := range m.sides {
		first, last := s.hunks[0], s.hunks[taken[i]-1]
		versions[i] = s.list(first.b0-(first.a0-from), last.b1+to-last.a1)
		for _, h := range s.hunks[:taken[i]] {
			onlyDeletions = onlyDeletions && h.deletes()
		}
	}
	var merged []string
	if !onlyDeletions {
		var ok bool
		if merged, ok = combine(m.base.list(from, to), versions[0], versions[1]); !ok {
			if m.slideClear(ours, theirs.hunks[0]) || m.slideClear(theirs, ours.hunks[0]) {
				return
			}
			merged = versions[0]
			m.conflicts = append(m.conflicts, Conflict{from + 1, m.base.cut(from, to), strings.Join(versions[0], ""), strings.Join(versions[1], "")})
		}
	}
	m.emit(from, to, strings.Join(merged, ""))
	ours.hunks, theirs.hunks = ours.hunks[taken[0]:], theirs.hunks[taken[1]:]
}

// combine merges two versions of the same lines, if they do not disagree.
func combine(base, ours, theirs []string) ([]string, bool) {
	short, long := ours, theirs
	if len(short) > len(long) {
		short, long = long, short
	}
	if slices.Equal(ours, theirs) {
		return ours, true
	}
	// The same change, and one side added more beside it. Were short shorter
	// than base, the extra lines might be an edit of what the other deleted.
	if len(short) >= len(base) && !slices.Equal(short, base) &&
		(slices.Equal(short, long[:len(short)]) || slices.Equal(short, long[len(long)-len(short):])) {
		return long, true
	}
	if len(base) == 0 {
		return slices.Concat(ours, theirs), true
	}
	if len(ours) != len(base) || len(theirs) != len(base) {
		return nil, false
	}
	merged := make([]string, len(base))
	for i := range base {
		if ours[i] != base[i] && theirs[i] != base[i] && ours[i] != theirs[i] {
			return nil, false
		}
		merged[i] = changed(base[i], ours[i], theirs[i])
	}
	return merged, true
}

// slideClear moves the first hunk of s up until it is clear of other, if
// repeated lines allow it: deleting a paragraph and the blank line after it is
// the same as deleting it and the blank line before.
func (m *merger) slideClear(s *side, other hunk) bool {
	for h := s.hunks[0]; h.a0 > m.done; {
		if h.deletes() && m.base.at(h.a0-1) == m.base.at(h.a1-1) || h.inserts() && m.base.at(h.a0-1) == s.at(h.b1-1) {
			h = h.shifted(-1)
		} else {
			break
		}
		if !clash(h, other) {
			s.hunks[0] = h
			return true
		}
	}
	return false
}
