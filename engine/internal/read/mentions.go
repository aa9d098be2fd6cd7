package read

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// maxNames bounds the names that one note's mentions are looked for by, each of which is a search.
const maxNames = 1000

// MentionsRequest asks where a note is named without a link.
//
//syncd:public
type MentionsRequest struct {
	Page
	ID string
}

// MentionList is a page of the lines that name a note without linking to it.
//
//syncd:public
type MentionList struct {
	Paged
	Path     string    `json:"path"`
	Mentions []Mention `json:"mentions"`
}

// Mention is a line of another note that has a note's name, title or alias.
//
//syncd:public
type Mention struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text" doc:"The line; of a long line, the part around the name"`
}

// Mentions lists, by path and line, where other notes have a note's file name, its
// title or one of its aliases: as whole words, in any case, outside links and code.
func (vw *View) Mentions(ctx context.Context, req MentionsRequest) (MentionList, error) {
	r, err := vw.beginRead(ctx, req.Page, "mentions", req.ID)
	if err != nil {
		return MentionList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	named, err := r.find(req.ID)
	if err != nil {
		return MentionList{}, vw.q.committer.Failed(err)
	}
	found, err := keptList(r, func() ([]mentionAt, error) { return r.findMentions(ctx, named) })
	if err != nil {
		return MentionList{}, vw.q.searchFailed(err)
	}
	page := pageOf(r, found)
	items := make([]item, len(page))
	for i, m := range page {
		items[i] = item{entry: m.entry, index: i}
	}
	mentions, err := readItems(ctx, r, items, func(from *catalog.Entry, n *note.Note, i int) (Mention, error) {
		return Mention{Path: from.Path, Line: note.LineAt(n.Text, page[i].Start), Text: linkContext(n, note.Link{Span: page[i].Span})}, nil
	})
	if err != nil {
		return MentionList{}, vw.q.committer.Failed(err)
	}
	return MentionList{Paged: r.paged(len(found)), Path: named.Path, Mentions: mentions}, nil
}

// mentionAt is a mention in a form that is cheap to keep.
type mentionAt struct {
	note.Span
	entry *catalog.Entry
}

// findMentions returns all the mentions of a file, in order.
func (r *reading) findMentions(ctx context.Context, named *catalog.Entry) (found []mentionAt, err error) {
	names := namesOf(named)
	patterns, err := namePatterns(names)
	if err != nil || len(names) > maxNames {
		return nil, fault.Errorf(fault.CodeTooLarge, "%q has too many aliases to look for; keep at most %d, or search for them one by one", named.Path, maxNames)
	}
	sources, err := r.mayMention(ctx, names)
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(e *catalog.Entry) bool { return e == named || e.Kind != catalog.Note })
	err = r.eachNote(ctx, sources, func(from *catalog.Entry, n *note.Note) error {
		for _, at := range firstOnEachLine(n.Text, mentionsIn(n.Text, patterns)) {
			found = append(found, mentionAt{Span: at, entry: from})
		}
		return nil
	})
	return found, err
}

// namesOf returns what a file is called, each name once.
func namesOf(e *catalog.Entry) (names []string) {
	seen := map[string]bool{"": true}
	for _, called := range append([]string{name.TrimNote(name.Base(e.Path)), e.OwnTitle}, e.Aliases...) {
		called = strings.Join(strings.Fields(strings.ToValidUTF8(called, " ")), " ")
		if key := name.Fold(called); !seen[key] {
			seen[key], names = true, append(names, called)
		}
	}
	return names
}

// namePatterns returns a pattern for each name, which finds it in any case and
// either normal form, however its words are spaced or wrapped.
func namePatterns(names []string) ([]*regexp.Regexp, error) {
	patterns := make([]*regexp.Regexp, len(names))
	for i, called := range names {
		forms := slices.Compact([]string{regexp.QuoteMeta(norm.NFC.String(called)), regexp.QuoteMeta(norm.NFD.String(called))})
		var err error
		if patterns[i], err = regexp.Compile("(?i)" + strings.ReplaceAll(strings.Join(forms, "|"), " ", `[\s\pZ]+`)); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

// mayMention returns, in path order, the files in scope that have the words of a name.
func (r *reading) mayMention(ctx context.Context, names []string) ([]*catalog.Entry, error) {
	const longest = 1000 // bytes; a query may not be much longer
	var sources []*catalog.Entry
	for _, called := range names {
		query := "" // every note, for a name that the index cannot look for
		if len(called) <= longest && len(analyze.Words(called)) > 0 {
			query = `"` + strings.NewReplacer(`"`, " ", `\`, " ", "“", " ", "”", " ").Replace(called) + `"`
		}
		s, err := search.New(r.View, r.searchRequest(search.Request{Query: query}))
		if err != nil {
			return nil, err
		}
		found, err := s.Matching(ctx)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	slices.SortFunc(sources, catalog.ComparePaths)
	return slices.Compact(sources), nil
}

// mentionsIn returns where the patterns match whole words of a note's prose.
func mentionsIn(text string, patterns []*regexp.Regexp) (found []note.Span) {
	for _, prose := range note.Prose(text) {
		for _, pattern := range patterns {
			for _, at := range pattern.FindAllStringIndex(text[prose.Start:prose.End], -1) {
				if span := (note.Span{Start: prose.Start + at[0], End: prose.Start + at[1]}); !splitsWord(text, span.Start) && !splitsWord(text, span.End) {
					found = append(found, span)
				}
			}
		}
	}
	return found
}

// splitsWord reports whether an offset is inside a word. In a script that puts
// no spaces between its words, any place may end one.
func splitsWord(text string, at int) bool {
	inWord := func(r rune, _ int) bool {
		return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	}
	// An underscore joins two words into one, and otherwise marks emphasis.
	return inWord(utf8.DecodeLastRuneInString(strings.TrimSuffix(text[:at], "_"))) && inWord(utf8.DecodeRuneInString(strings.TrimPrefix(text[at:], "_")))
}

// firstOnEachLine sorts spans, and keeps one for each line that any starts on.
func firstOnEachLine(text string, spans []note.Span) (first []note.Span) {
	slices.SortFunc(spans, func(a, b note.Span) int { return a.Start - b.Start })
	for i, span := range spans {
		if i == 0 || strings.ContainsAny(text[spans[i-1].Start:span.Start], "\r\n") {
			first = append(first, span)
		}
	}
	return first
}
