package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/index"
)

// BM25's constants, and the weights of a question. A k1 of half the usual value
// favours a note with more of the words over one that repeats a few.
const (
	k1           = 0.6
	lengthWeight = 0.75 // b

	titleWeight        = 2 // occurrences in the text that one in the title is worth
	headingWeight      = 1
	otherFormWeight    = 0.7
	functionWordWeight = 0.15

	passageSize = 400 // bytes, within one paragraph
	// passageK1 is low because in a passage, having a word at all is what counts.
	passageK1 = 0.1
	// passageNotes is how many of the best notes are read for their best passage.
	// It does not depend on the page, so every page sees one order.
	passageNotes = 20
)

// Ranked returns the notes that match, with their scores, in no order.
func (s *Search) Ranked(ctx context.Context) ([]Hit, error) {
	found, err := s.match(ctx)
	if err != nil {
		return nil, err
	}
	x := s.view.Index
	slots := slices.AppendSeq(make([]uint32, 0, found.count()), found.all())
	hits := make([]Hit, len(slots))
	for i, slot := range slots {
		hits[i].Doc = x.Doc(slot)
	}
	leaves := s.root.ranking(nil)
	question, score := s.req.Any && len(leaves) > 1, s.tiered
	if question {
		score = s.blended
	}
	for _, n := range leaves {
		for _, l := range n.lists {
			weight, postings := s.weight(l), l.postings
			for i, slot := range slots {
				if n.maybe.has(slot) && seek(&postings, slot) {
					hits[i].Score += weight * score(postings[0])
				}
			}
		}
	}
	if question {
		if err := s.averageWithPassages(ctx, hits); err != nil {
			return nil, err
		}
	}
	s.liftExactTitles(hits)
	return hits, ctx.Err()
}

// ranking appends the leaves whose words count toward a score.
func (n *node) ranking(leaves []*node) []*node {
	if n.phrase != nil {
		return append(leaves, n)
	}
	if n.Op != query.Not && n.Op != query.Property && n.Op != query.InlineField {
		for _, c := range n.children {
			leaves = c.ranking(leaves)
		}
	}
	return leaves
}

func (s *Search) isGrammar(l *list) bool {
	return s.req.Any && l.expand == englishForms && analyze.IsFunctionWord(l.text)
}

func (s *Search) weight(l *list) float64 {
	if s.isGrammar(l) {
		return l.idf * functionWordWeight
	}
	return l.idf
}

// count returns how often a word is in a note's text, scaled by the note's length.
func (s *Search) count(p index.Posting) float64 {
	return float64(p.Freq&countMask) / (1 - lengthWeight + lengthWeight*float64(s.view.Index.Length(p.Slot))/s.length)
}

func saturate(count float64) float64 { return count / (count + k1) }

// tiered scores a word that was looked for by name. Its place decides first,
// then its form, then BM25: no number of repeats makes up for either.
func (s *Search) tiered(p index.Posting) float64 {
	score := saturate(s.count(p))
	if p.Freq&asTyped != 0 {
		score++
	}
	switch {
	case p.Freq&(inTitle|inAlias) != 0:
		score += 4
	case p.Freq&(inHeading|inName) != 0:
		score += 2
	}
	return score
}

// blended scores a word of a question by BM25F, so that several words in the
// text can outweigh one that happens to be in a title.
func (s *Search) blended(p index.Posting) float64 {
	count := s.count(p)
	switch {
	case p.Freq&(inTitle|inAlias) != 0:
		count += titleWeight
	case p.Freq&(inHeading|inName) != 0:
		count += headingWeight
	}
	if p.Freq&asTyped == 0 {
		return otherFormWeight * saturate(count)
	}
	return saturate(count)
}

// averageWithPassages averages the score of each of the best notes with that
// of its best passage. The other notes keep their order, below those.
func (s *Search) averageWithPassages(ctx context.Context, hits []Hit) error {
	best, err := s.Page(ctx, hits, Order{}, 0, passageNotes)
	if err != nil {
		return err
	}
	scores := make([]float64, len(best))
	err = s.read(ctx, len(best), func(i int) uint32 { return best[i].Doc }, func(i int, r *reader) {
		scores[i] = s.bestPassage(r)
	})
	passage := make(map[uint32]float64, len(best))
	for i, h := range best {
		passage[h.Doc] = scores[i]
	}
	for i := range hits {
		if h := &hits[i]; h.Score >= best[len(best)-1].Score {
			h.Score += passage[h.Doc]
		}
		hits[i].Score /= 2
	}
	return err
}

// bestPassage returns the highest score of any passage, with the title counted
// into each.
func (s *Search) bestPassage(r *reader) float64 {
	m := s.newMarker(r, maxMarks)
	counts, score := make([]float64, len(m.leaves)), 0.0
	worth := func(count float64) float64 { return count / (count + passageK1) }
	add := func(leaf int, n float64) {
		score += m.weights[leaf] * (worth(counts[leaf]+n) - worth(counts[leaf]))
		counts[leaf] += n
	}
	for i, n := range m.leaves {
		if r.contains(n, r.entry.Title()) {
			add(i, 1)
		}
	}
	marks, first, best, where := m.run(), 0, score, note.Span{}
	for i, mark := range marks {
		apart := i > 0 && (mark.Start-marks[i-1].Start > passageSize || hasBlankLine(r.raw[marks[i-1].Start:mark.Start]))
		for ; first < i && (apart || mark.Start-marks[first].Start > passageSize); first++ {
			add(marks[first].leaf, -1)
		}
		if add(mark.leaf, 1); score > best {
			best, where = score, note.Span{Start: marks[first].Start, End: mark.End}
		}
	}
	// Function words are too common to look for anywhere but here.
	lines := r.text()[lineAround(r.raw, where.Start, passageSize/2).Start:lineAround(r.raw, where.End, passageSize/2).End]
	for _, n := range m.grammar {
		if r.contains(n, lines) {
			best += s.weight(n.lists[0]) * worth(1)
		}
	}
	return best
}

func hasBlankLine(text string) bool {
	return strings.Contains(text, "\n\n") || strings.Contains(text, "\n\r\n")
}

// liftExactTitles puts a note whose title is the query, or all its free text,
// above every other.
func (s *Search) liftExactTitles(hits []Hit) {
	var lifts map[uint32]float64
	for i, title := range [...]string{s.FreeText(), strings.TrimSpace(s.req.Query)} {
		if title == "" {
			continue
		}
		for e := range s.view.Catalog.ByTitle(title) {
			if lifts == nil {
				lifts = map[uint32]float64{}
			}
			if lifts[e.Doc] = float64(1 + i); i == 1 && e.Title() == title {
				lifts[e.Doc]++ // "Make" before "make"
			}
		}
	}
	if len(lifts) == 0 || len(hits) == 0 {
		return
	}
	top := 1 + slices.MaxFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Score, b.Score) }).Score
	for i := range hits {
		hits[i].Score += top * lifts[hits[i].Doc]
	}
}
