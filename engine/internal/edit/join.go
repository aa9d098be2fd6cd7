package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Distinguish returns from as it must be to join into: with a number after each
// block ID, footnote and link definition whose name into has too, and with title
// after each of the shadowed headings, which count from 1. It changes no link's
// target or anchor. ids is for [JoinTrails].
func Distinguish(from, into *note.Note, shadowed []int, title string) (_ *note.Note, ids map[string]string, err error) {
	splices, ids := distinguishBlocks(from, into)
	splices = append(splices, distinguishLabels(from, into)...)
	taken := map[string]bool{}
	for _, h := range slices.Concat(from.Headings, into.Headings) {
		taken[note.HeadingKey(h.Text)] = true
	}
	title = strings.Join(strings.Fields(unlinkable.Replace(title)), " ")
	for _, i := range shadowed {
		h := from.Headings[i-1]
		words := strings.TrimSuffix(h.Text, headingSuffix().FindString(h.Text))
		mark := " (" + title + ")"
		for n := 2; taken[note.HeadingKey(words+mark)]; n++ {
			mark = " (" + title + " " + strconv.Itoa(n) + ")"
		}
		taken[note.HeadingKey(words+mark)] = true
		at := wordsOf(from, h).End - (len(h.Text) - len(words))
		splices = append(splices, splice{at, at, mark})
	}
	if len(splices) == 0 {
		return from, ids, nil
	}
	distinct := bases.WithLinks(note.Parse([]byte(spliced(from.Text, splices...))))
	if len(distinct.Headings) != len(from.Headings) || len(distinct.Links) != len(from.Links) {
		return nil, nil, invalid("both notes have a heading, a block ID or a footnote of the same name, and it cannot be renamed where it stands; rename one first")
	}
	return distinct, ids, nil
}

// numbered returns the first of "stem-2", "stem-3" and so on that is free.
func numbered(stem string, taken func(string) bool) string {
	for n := 2; ; n++ {
		if candidate := stem + "-" + strconv.Itoa(n); !taken(candidate) {
			return candidate
		}
	}
}

func distinguishBlocks(from, into *note.Note) (splices []splice, ids map[string]string) {
	ids = map[string]string{}
	ours, theirs := from.Anchors(), into.Anchors()
	_, markup := note.ParseMarkup(from.Text)
	for _, typed := range markup.BlockIDs {
		id := from.Text[typed.Span.Start+1 : typed.Span.End]
		if theirs.Has("^" + id) {
			ids[strings.ToLower(id)] = numbered(id, func(id string) bool { return ours.Has("^"+id) || theirs.Has("^"+id) })
			splices = append(splices, splice{typed.Span.Start + 1, typed.Span.End, ids[strings.ToLower(id)]})
		}
	}
	return splices, ids
}

func distinguishLabels(from, into *note.Note) (splices []splice) {
	labels := note.Labels(from.Text)
	if len(labels) == 0 {
		return nil
	}
	// Brackets that are plain text in into would become a link or a footnote too.
	ours, theirs := bracketed(from.Text), bracketed(into.Text)
	same, used := map[string]bool{}, map[string]bool{}
	addresses := map[string]string{}
	for _, l := range slices.Backward(note.Labels(into.Text)) {
		if l.Defines.End > 0 {
			addresses[l.Key] = strings.TrimSpace(into.Text[l.Span.End+len(":") : l.Defines.End])
		}
	}
	for _, l := range slices.Backward(labels) {
		if l.Defines.End == 0 {
			used[l.Key] = true
		} else if address := strings.TrimSpace(from.Text[l.Span.End+len(":") : l.Defines.End]); l.Key[0] != '^' {
			same[l.Key] = address == addresses[l.Key] && note.IsURL(strings.TrimPrefix(address, "<"))
		}
	}
	for _, l := range labels {
		if theirs[l.Key] && !same[l.Key] && (used[l.Key] || l.Key[0] == '^') {
			key := numbered(l.Key, func(key string) bool { return ours[key] || theirs[key] })
			splices = append(splices, splice{l.Span.Start, l.Span.End, "[" + key + "]"})
		}
	}
	return splices
}

// bracketed returns all that could be a label in a text, as keys.
func bracketed(text string) map[string]bool {
	keys := map[string]bool{}
	for part := range strings.SplitSeq(text, "[") {
		if label, _, closed := strings.Cut(part, "]"); closed {
			keys[name.Fold(strings.Join(strings.Fields(label), " "))] = true
		}
	}
	return keys
}

// Join returns into's bytes with from's body after its own, and with from's
// properties. dropped names those whose values it leaves out, and a board's settings if it does.
func Join(into, from *note.Note) (data []byte, dropped []string, err error) {
	text, dropped, err := joinProperties(into, from)
	if err != nil {
		return nil, nil, err
	}
	added, settings := from.Text, into.Text[into.BodyEnd():]
	if theirs := from.Text[from.BodyEnd():]; settings != "" && theirs != "" { // a board has one set
		added = from.Text[:from.BodyEnd()]
		if !slices.Equal(strings.Fields(settings), strings.Fields(theirs)) {
			dropped = append(dropped, "Kanban settings")
		}
	}
	body := added[from.Frontmatter.End:]
	body = body[lineStart(body, len(body)-len(strings.TrimLeft(body, " \t\r\n"))):]
	if !blank(body) {
		eol := note.LineEnd(text)
		if !strings.ContainsAny(text, "\r\n") {
			eol = note.LineEnd(body)
		}
		own := into.Text[into.Frontmatter.End:into.BodyEnd()]
		text = strings.TrimSuffix(text, settings) // a board's stay last
		if text != "" && !endsLine(text) {
			text, own = text+eol, own+eol
		}
		if tail := own[len(strings.TrimRight(own, " \t\r\n")):]; !blank(own) && strings.Count(withLineEnd(tail, "\n"), "\n") < 2 {
			text += eol
		}
		text += withLineEnd(body, eol)
		if settings != "" {
			text = strings.TrimRight(text, "\r\n") + eol + eol + settings
		}
	}
	if err := checkJoined(into.Text, into.BodyEnd(), added, text); err != nil {
		return nil, nil, err
	}
	data, err = encode(text, into.Encoding)
	return data, dropped, err
}

// JoinTrails returns the trails from two notes to the one that they became.
func JoinTrails(into, from, joined *note.Note, ids map[string]string) (ofInto, ofFrom *Trail) {
	ofInto = inPlace(into, joined)
	return ofInto, &Trail{before: outlineOf(from), left: ofInto.stayed, count: len(from.Headings), landed: len(into.Headings), whole: true, ids: ids}
}
