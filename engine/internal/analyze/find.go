package analyze

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Phrase finds a sequence of words with nothing but gaps between them. Each
// word matches a whole token, a part of one, or a stretch of a run. Only the
// text around possible matches is tokenised. It is safe for concurrent use.
type Phrase struct {
	words []Word
	// anchor is in every all-ASCII token that matches the word at index before.
	anchor Literal
	before int
	// wide is set when that word can match no all-ASCII token.
	wide bool
}

// NewPhrase returns the phrase of one or more words.
func NewPhrase(words []Word) *Phrase {
	p, best := &Phrase{words: words}, ""
	for i, w := range words {
		common := w.Text
		for _, form := range w.Forms {
			for !strings.HasPrefix(form, common) {
				common = common[:len(common)-1]
			}
		}
		if nextWide(common, 0) < len(common) {
			p.before, p.wide = i, true
			return p
		}
		if len(common) > len(best) {
			p.before, best = i, common
		}
	}
	p.anchor = NewLiteral(best)
	return p
}

// partial is a match in progress: so many words have matched, from start on.
type partial struct{ matched, start int }

// Finder holds the buffers that finding a phrase needs. The zero value is
// ready, for one goroutine.
type Finder struct {
	scan                 Scanner
	active, next, inside []partial

	words   []Word
	yield   func(start, end int) bool
	lastEnd int
	stopped bool
}

// Find calls yield with each match of p in text, in order and without overlap,
// until it returns false. It gives up early if ctx is cancelled.
func (f *Finder) Find(ctx context.Context, p *Phrase, text string, yield func(start, end int) bool) {
	f.words, f.yield, f.lastEnd, f.stopped = p.words, yield, 0, false
	f.active = f.active[:0]
	f.scan.Reset(text)
	anchors := p.anchor.In(text)
	anchor, wide, work := -1, -1, 0
	if p.wide {
		anchor = len(text)
	}
	for !f.stopped {
		pos := f.scan.End
		if anchor < pos {
			anchor = anchors.Next(pos)
		}
		// An accent can hide the anchor, so every word that is not ASCII is read.
		if wide < pos {
			wide = nextWideLetter(text, pos, p.wide)
		}
		at := min(anchor, wide)
		if at == len(text) {
			return
		}
		f.scan.End = backUp(text, pos, at, p.before)
		for !f.stopped && (f.scan.End <= at || len(f.active) > 0) {
			if !f.scan.Next() {
				return
			}
			if work += 1 + len(f.active); work > 1<<16 {
				if work = 0; ctx.Err() != nil {
					return
				}
			}
			f.step()
		}
	}
}

// Forget lets go of the last text.
func (f *Finder) Forget() {
	f.scan.Reset("")
	f.yield = nil
}

// Has reports whether p is in text.
func (f *Finder) Has(ctx context.Context, p *Phrase, text string) bool {
	f.Find(ctx, p, text, func(_, _ int) bool { return false })
	return f.stopped
}

// nextWideLetter finds the next character beyond ASCII that can be part of a
// word, or with all set, of any token.
func nextWideLetter(text string, i int, all bool) int {
	for i = nextWide(text, i); i < len(text); i = nextWide(text, i) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if c := lookup(r).class; c.inWord() || all && c != gap {
			break
		}
		i += size
	}
	return i
}

// backUp returns a token boundary, not before floor, that leaves at least n
// tokens before the one at offset at.
func backUp(text string, floor, at, n int) int {
	for counted := true; at > floor; at-- {
		switch b := text[at-1]; {
		case b >= utf8.RuneSelf:
		case asciiClass[b] != gap:
			if !counted {
				n, counted = n-1, true
			}
		case n == 0:
			return at
		default:
			counted = false
		}
	}
	return at
}

// step feeds the scanner's token to the matches in progress.
func (f *Finder) step() {
	s := &f.scan
	f.next = f.next[:0]
	if s.Run {
		f.stepRun()
	} else {
		f.next = f.advance(f.next, f.active, s.Folded, s.Start, s.End)
		if len(s.Cuts) > 0 {
			for i := range len(s.Cuts) - 1 {
				f.inside = f.advance(f.inside[:0], f.active, s.Part(i), int(s.Cuts[i].At), int(s.Cuts[i+1].At))
				f.active, f.inside = f.inside, f.active
			}
			for _, m := range f.active {
				if !slices.ContainsFunc(f.next, func(o partial) bool { return o.matched == m.matched }) {
					f.next = append(f.next, m)
				}
			}
		}
	}
	f.active, f.next = f.next, f.active
}

// advance appends to out the matches that one word extends or begins.
func (f *Finder) advance(out, from []partial, folded []byte, start, end int) []partial {
	for i := 0; i <= len(from); i++ {
		m := partial{0, start}
		if i < len(from) {
			m = from[i]
		}
		if !f.words[m.matched].matches(folded, f.scan.text[start:end]) {
			continue
		}
		if m.matched++; m.matched < len(f.words) {
			out = append(out, m)
		} else {
			f.emit(m.start, end)
		}
	}
	return out
}

func (w *Word) matches(folded []byte, typed string) bool {
	if w.Prefix && len(folded) > len(w.Text) {
		folded = folded[:len(w.Text)]
	}
	if string(folded) != w.Text {
		for _, form := range w.Forms {
			if string(folded) == form {
				return true
			}
		}
		return false
	}
	if !w.Cased {
		return true
	}
	have, want := norm.NFC.String(typed), norm.NFC.String(w.Typed)
	return have == want || w.Prefix && strings.HasPrefix(have, want)
}

func (f *Finder) stepRun() {
	for _, m := range f.active {
		f.consume(m, 0)
	}
	if !f.words[0].Run {
		return
	}
	first := []byte(f.words[0].Text)
	for at := 0; !f.stopped; at++ {
		n := bytes.Index(f.scan.Folded[at:], first)
		if n < 0 {
			return
		}
		at += n
		f.consume(partial{0, f.offset(at)}, at)
	}
}

// consume matches words from a folded offset of the run on.
func (f *Finder) consume(m partial, at int) {
	run := f.scan.Folded
	for ; m.matched < len(f.words); m.matched++ {
		if at == len(run) {
			f.next = append(f.next, m)
			return
		}
		w := f.words[m.matched].Text
		if len(run)-at < len(w) || string(run[at:at+len(w)]) != w {
			return
		}
		at += len(w)
	}
	f.emit(m.start, f.offset(at))
}

func (f *Finder) offset(folded int) int {
	i, _ := slices.BinarySearchFunc(f.scan.Cuts, int32(folded), func(c Cut, at int32) int { return int(c.Folded - at) })
	return int(f.scan.Cuts[i].At)
}

func (f *Finder) emit(start, end int) {
	if !f.stopped && start >= f.lastEnd {
		f.lastEnd, f.stopped = end, !f.yield(start, end)
	}
}
