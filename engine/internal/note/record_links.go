package note

import (
	"strings"
	"unsafe"
)

// RecordLinks appends a record's links to buf. It copies their strings and nothing
// else of the record, so keeping them does not keep the note's text.
func RecordLinks(rec []byte, buf []Link) ([]Link, error) {
	text, rest, err := cutText(rec)
	skipped := 2 // the properties and the outline
	if err == nil && rec[2] == kindCanvas {
		skipped++ // and its own text, which its spans are in
	}
	for i := 0; i < skipped && err == nil; i++ {
		var section []byte
		if section, rest, err = cutSection(rest); i == 2 {
			text = section
		}
	}
	if err != nil {
		return nil, err
	}
	r := recordReader{rec: unsafe.String(unsafe.SliceData(rec), len(rec)), at: len(rec) - len(rest), textLength: len(text)}
	_, _, _, _ = r.string(), r.string(), r.list(), r.list() // the title, permalink, aliases and tags
	for blocks := r.int(); blocks > 0 && !r.failed; blocks-- {
		_, _, _ = r.int(), r.span(), r.string()
	}
	start := len(buf)
	for links := r.int(); links > 0 && !r.failed; links-- {
		buf = append(buf, Link{})
		r.link(&buf[len(buf)-1])
	}
	if r.failed {
		return nil, ErrRecord
	}
	detach(buf[start:], rec)
	return buf, nil
}

// detach moves the strings of links out of their record, into one allocation.
func detach(links []Link, rec []byte) {
	size := 0
	for i := range links {
		size += len(links[i].Target) + len(links[i].Anchor) + len(links[i].Text) + len(links[i].Type)
	}
	var all strings.Builder
	move := func(s string) string {
		all.WriteString(s)
		return all.String()[all.Len()-len(s):]
	}
	if size > len(rec) { // many links share one long definition, and the record is the smaller copy
		view, whole := unsafe.String(unsafe.SliceData(rec), len(rec)), string(rec)
		move = func(s string) string {
			if at, ok := offsetIn(view, s); ok {
				return whole[at : at+len(s)]
			}
			return s
		}
	} else {
		all.Grow(size)
	}
	for i := range links {
		l := &links[i]
		l.Target, l.Anchor, l.Text, l.Type = move(l.Target), move(l.Anchor), move(l.Text), move(l.Type)
	}
}
