package merge

import (
	"cmp"
	"strings"
)

// Without returns now without what remains in it of the change from old to written.
// It never fails: a line that has been changed since is no longer that change's, and stays.
func Without(old, written, now string) string {
	if merged, conflicts := Merge(written, now, old); len(conflicts) == 0 {
		return merged
	}
	_, l := unwrap(now, layout{lineEnd: "\n"})
	var texts [3]lines
	for i, file := range [...]string{old, written, now} {
		text, own := unwrap(file, l)
		if text != "" && own.open {
			text += own.lineEnd
		}
		if own.uniform(text) {
			text = strings.ReplaceAll(text, own.lineEnd, l.lineEnd)
		}
		texts[i] = split(text)
	}
	r := remover{old: texts[0], written: texts[1], now: texts[2], dropped: map[int]bool{}, restored: map[int]string{}}
	r.follow()
	for _, h := range align(r.old, r.written) {
		r.remove(h)
	}
	var out strings.Builder
	for i := range r.now.count() {
		out.WriteString(r.restored[i])
		if !r.dropped[i] {
			out.WriteString(r.now.at(i))
		}
	}
	out.WriteString(r.restored[r.now.count()])
	return l.wrap(out.String())
}

// A remover takes a change out line by line.
type remover struct {
	old, written, now lines
	place             []int          // of each written line in now, or -1
	dropped           map[int]bool   // by line of now
	restored          map[int]string // old text, by the line of now that it goes before
}

func (r *remover) follow() {
	r.place = make([]int, r.written.count())
	line, shift := 0, 0
	for _, h := range align(r.written, r.now) {
		for ; line < h.a0; line++ {
			r.place[line] = line + shift
		}
		for ; line < h.a1; line++ {
			r.place[line] = -1
		}
		shift = h.b1 - h.a1
	}
	for ; line < len(r.place); line++ {
		r.place[line] = line + shift
	}
}

// remove takes out one hunk from old to written.
func (r *remover) remove(h hunk) {
	first, remains := -1, isBlank(r.written.cut(h.b0, h.b1))
	for line := h.b1 - 1; line >= h.b0; line-- {
		if r.place[line] >= 0 {
			first, remains = r.place[line], remains || !isBlank(r.written.at(line))
		}
	}
	if !remains { // others have rewritten it all
		return
	}
	lineForLine := h.a1-h.a0 == h.b1-h.b0
	for line := h.b0; line < h.b1; line++ {
		if at := r.place[line]; at >= 0 {
			r.dropped[at] = true
			if lineForLine {
				r.restored[at] += r.old.at(h.a0 + line - h.b0)
			}
		}
	}
	top, bottom := r.gap(h)
	if gone := r.old.cut(h.a0, h.a1); !lineForLine && !strings.Contains(r.now.cut(top, bottom), gone) {
		r.restored[max(first, top)] += gone
	}
}

// gap returns the lines of now between the nearest ones around a hunk that are still there.
func (r *remover) gap(h hunk) (top, bottom int) {
	bottom = r.now.count()
	for line := h.b0 - 1; line >= 0; line-- {
		if r.place[line] >= 0 {
			top = r.place[line] + 1
			break
		}
	}
	for _, at := range r.place[h.b1:] {
		if at >= 0 {
			return top, at
		}
	}
	return top, bottom
}

// Repeat makes in text a change that only rewrote some lines where they stood, as a link
// repair does. Of those lines, the ones that text does not have as they were are left alone.
func Repeat(old, written, text string) string {
	merged, conflicts := Merge(old, text, written)
	a, b := split(old), split(written)
	if len(conflicts) == 0 || a.count() != b.count() {
		return merged
	}
	rewritten := map[string]string{}
	for i := range a.count() {
		if a.at(i) != b.at(i) {
			rewritten[a.at(i)] = b.at(i)
		}
	}
	var out strings.Builder
	lines := split(text)
	for i := range lines.count() {
		out.WriteString(cmp.Or(rewritten[lines.at(i)], lines.at(i)))
	}
	return out.String()
}
