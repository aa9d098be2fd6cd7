package catalog

import (
	"bytes"
	"slices"
)

// Packed returns a copy of a sealed entry whose strings share one allocation. Made
// one by one while a note is parsed, they lie among garbage, and each keeps a page
// from being given back.
func (e *Entry) Packed() *Entry {
	p := *e
	lists := slices.Concat(e.Tags, e.Aliases)
	if n := len(e.Tags); n > 0 {
		p.Tags = lists[:n:n]
	}
	if len(e.Aliases) > 0 {
		p.Aliases = lists[len(e.Tags):len(lists):len(lists)]
	}
	// A key is most often its name, or a part of another key, and is then not kept twice.
	names := [...]*string{&p.Path, &p.key, &p.nameKey, &p.Wanted, &p.wantedKey, &p.slugKey, &p.OwnTitle, &p.titleKey}
	var starts [len(names)]int
	buf := make([]byte, 0, 512)
	for i, s := range names {
		if starts[i] = bytes.Index(buf, []byte(*s)); starts[i] < 0 {
			starts[i], buf = len(buf), append(buf, *s...)
		}
	}
	at := len(buf)
	for _, s := range lists {
		buf = append(buf, s...)
	}
	all := string(buf)
	for i, s := range names {
		*s = all[starts[i]:][:len(*s)]
	}
	for i, s := range lists {
		lists[i], at = all[at:][:len(s)], at+len(s)
	}
	return &p
}
