package note

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// listItem scans the paragraph that opens a list item, whose first line may
// make it a task, an observation or a relation.
func (p *parser) listItem(paragraph Span) {
	number := p.lines.at(paragraph.Start)
	line := Span{paragraph.Start, p.lines.content(p.text, number).End}
	if end := p.task(line, number); end > 0 {
		p.scanInline(Span{end, paragraph.End})
		return
	}
	links, tags := len(p.note.Links), len(p.note.BodyTags)
	p.scanInline(paragraph)
	line = line.trim(p.text)
	if p.text[line.Start] == '[' {
		p.observation(line, number, p.note.BodyTags[tags:])
	} else if links < len(p.note.Links) {
		p.relation(line, &p.note.Links[links])
	}
}

// task records the task on a line, and returns the offset after its box, or 0.
func (p *parser) task(line Span, number int) int {
	s := line.of(p.text)
	if s[0] != '[' {
		return 0
	}
	_, size := utf8.DecodeRuneInString(s[1:])
	if len(s) < size+3 || s[size+1] != ']' || !isBlank(s[size+2]) {
		return 0
	}
	status := Span{line.Start + 1, line.Start + 1 + size}
	text := Span{status.End + 2, line.End}.trim(p.text)
	if !p.commented(line.Start) {
		add(p, &p.note.Tasks, line.Start, Task{Status: status.of(p.text), Text: text.of(p.text), Line: number, StatusSpan: status, Span: text})
	}
	return status.End + 1
}

func (p *parser) observation(line Span, number int, tags []Tag) {
	s := line.of(p.text)
	end := labelEnd(s, 0)
	if end == 0 || end == len(s) || !isBlank(s[end]) {
		return
	}
	category := strings.TrimSpace(s[1 : end-1])
	if category == "" || category[0] == '!' || category[0] == '^' || isClock(category) || strings.Contains(category, "::") {
		return
	}
	if _, link := p.reference(s, category, end); link > 0 {
		return
	}
	o := Observation{Category: category, Line: number, Span: line}
	for _, tag := range tags {
		if tag.Line == number {
			o.Tags = append(o.Tags, tag.Name)
		}
	}
	o.Text, o.Context = cutTrailers(s[end:])
	add(p, &p.note.Observations, line.Start, o)
}

// isClock reports whether s starts like "12:05", as a transcript's lines do.
func isClock(s string) bool {
	hours, rest, _ := strings.Cut(s, ":")
	return hours != "" && strings.Trim(hours, "0123456789") == "" && len(rest) >= 2 && isDigit(rest[0]) && isDigit(rest[1])
}

// cutTrailers takes the block ID, tags and "(context)" off the end of s.
func cutTrailers(s string) (text, context string) {
	if id := blockID(s, Span{0, len(s)}); id != "" {
		s = s[:len(s)-len(id)-1]
	}
	s = cutTags(s)
	if strings.HasSuffix(s, ")") {
		for at, depth := len(s)-1, 0; at > 0; at-- {
			if s[at] == ')' {
				depth++
			} else if s[at] == '(' {
				if depth--; depth > 0 {
					continue
				}
				if isBlank(s[at-1]) {
					s, context = cutTags(s[:at]), strings.TrimSpace(s[at+1:len(s)-1])
				}
				break
			}
		}
	}
	return strings.TrimSpace(s), context
}

func cutTags(s string) string {
	for {
		s = strings.TrimRight(s, " \t")
		start := strings.LastIndexAny(s, " \t") + 1
		if word := s[start:]; len(word) < 2 || word[0] != '#' || TagLength(word[1:]) < len(word)-1 {
			return s
		}
		s = s[:start]
	}
}

// relation gives a line's first link its type, if the line is `type [[Target]]`.
// With more prose after it, as in "see [[Pond]] for more", the word is no type.
func (p *parser) relation(line Span, link *Link) {
	if link.Form != Wiki || link.Span.End > line.End || link.Span.Start == line.Start || !isBlank(p.text[link.Span.Start-1]) {
		return
	}
	kind := Span{line.Start, link.Span.Start}.trim(p.text).of(p.text)
	if quoted, ok := strings.CutPrefix(kind, `"`); ok {
		if quoted, ok = strings.CutSuffix(quoted, `"`); !ok || strings.Contains(quoted, `"`) {
			return
		}
		kind = strings.TrimSpace(quoted)
	} else if !isRelationWord(kind) {
		return
	}
	if rest, _ := cutTrailers(p.text[link.Span.End:line.End]); rest == "" && kind != "" {
		link.Type = kind
	}
}

func isRelationWord(s string) bool {
	for i, r := range s {
		if !unicode.IsLetter(r) && (i == 0 || r != '_' && r != '-' && !unicode.IsDigit(r) && !unicode.IsMark(r)) {
			return false
		}
	}
	return true
}
