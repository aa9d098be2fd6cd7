package note

import (
	"slices"
	"strings"
)

// Markup is the places in a note that the index has no use for, but a page or an
// editor does. Each list is in order.
type Markup struct {
	Comments []Span // "%%…%%", with the marks; links and tags in one still count
	Math     []Span // "$…$" and "$$…$$", with the marks
	BlockIDs []BlockID
	Keys     []Key // one for each of the note's Properties
}

// BlockID is where an ID is typed, and what it names.
type BlockID struct {
	Span  Span // "^id", with the caret
	Block Span // as in [Block]
}

// ParseMarkup is [Parse] for text that is already decoded, and also finds its markup.
func ParseMarkup(text string) (*Note, *Markup) {
	p := textParser(&Note{Text: text})
	p.markup = new(Markup)
	p.parse()
	p.markup.Keys = keysOf(p.note.Properties, p.markup.Keys)
	p.markup.Comments = p.comments
	slices.SortFunc(p.markup.Math, func(a, b Span) int { return a.Start - b.Start })
	return p.note, p.markup
}

// findComments finds the body's comments, and its math if the markup is asked for.
func (p *parser) findComments() {
	if p.markup == nil && !strings.Contains(p.text, "%%") {
		return
	}
	read := 0
	for _, in := range p.inlines {
		if p.quoteDepth = int(in.quotes); in.End > read {
			read = p.scanMarkup(Span{max(in.Start, read), in.End})
		}
	}
}

// commented reports whether an offset lies in a comment.
func (p *parser) commented(offset int) bool {
	i, _ := slices.BinarySearchFunc(p.comments, offset+1, func(c Span, at int) int { return c.End - at })
	return i < len(p.comments) && p.comments[i].Start <= offset
}

// IsURL reports whether a Markdown link's destination lies outside the vault.
func IsURL(destination string) bool {
	return hasScheme(destination) || strings.HasPrefix(destination, "//")
}

// endingID returns the ID that a block's text ends in, or "", and records its place.
func (p *parser) endingID(text Span) string {
	id := blockID(p.text, text)
	if id != "" && p.markup != nil {
		end := text.trim(p.text).End
		p.markup.BlockIDs = append(p.markup.BlockIDs, BlockID{Span: Span{end - len(id) - 1, end}})
	}
	return id
}

// idNames records the block that the latest ID names. A later call corrects it.
func (p *parser) idNames(id string, block Span) {
	if id != "" && p.markup != nil {
		p.markup.BlockIDs[len(p.markup.BlockIDs)-1].Block = block
	}
}

// addMathBlock records a block that opens with "$$", up to the mark that closes it.
func (p *parser) addMathBlock(text Span) {
	if p.markup == nil {
		return
	}
	if i := strings.Index(text.of(p.text)[2:], "$$"); i >= 0 {
		text.End = text.Start + i + 4
	}
	p.markup.Math = append(p.markup.Math, text)
}

// scanMarkup finds the comments and math in one block's text, passing over what
// scanInline passes over. It returns the offset that it has read to, which a
// comment can take beyond the block.
func (p *parser) scanMarkup(block Span) int {
	s := inlineScanner{parser: p, src: p.text[:block.End], start: block.Start}
	at := block.Start
	for at < block.End {
		next := at + 1
		switch s.src[at] {
		case '\\':
			if next < block.End && isPunctuation(s.src[next]) {
				next++
			}
		case '`':
			next = s.codeSpan(at)
		case '<':
			next = s.html(at, nil)
		case '[':
			next = max(next, wikiEnd(s.src, at))
		case ']':
			_, end := inlineDestination(s.src, next)
			next = max(next, end)
		case '$':
			if next = s.math(at); next > at+len("$$") && p.markup != nil {
				p.markup.Math = append(p.markup.Math, Span{at, next})
			}
		case '%':
			if end := s.commentEnd(at); end > 0 {
				p.comments = append(p.comments, Span{at, end})
				next = end
			}
		}
		at = next
	}
	return at
}

// commentEnd returns the offset after the comment at an offset, or 0. One that
// starts within a line must close in its block. One that opens a line may close
// anywhere; if it never does, it takes the rest of the note, or from within a
// quote or a list the rest of its block.
func (s *inlineScanner) commentEnd(at int) int {
	if !strings.HasPrefix(s.src[at:], "%%") {
		return 0
	}
	before := strings.TrimRight(s.src[:at], "> \t")
	opensLine := before == "" || isLineEnd(before[len(before)-1]) || at == s.start && before[len(before)-1] != '#'
	within := s.src
	if opensLine {
		within = s.text
	}
	switch i := strings.Index(within[at+2:], "%%"); {
	case i >= 0:
		return at + i + 4
	case !opensLine:
		return 0
	case at == 0 || isLineEnd(s.text[at-1]):
		return len(s.text)
	}
	return len(s.src)
}
