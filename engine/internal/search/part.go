package search

import (
	"iter"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
)

// parts yields the lines, blocks, sections or tasks that overlap a stretch of
// the note, cut to it. It ends early if the search is cancelled.
func (r *reader) parts(op query.Op, in note.Span) iter.Seq[note.Span] {
	return func(yield func(note.Span) bool) {
		each := func(start, end int) bool {
			if start >= in.End && start != end || end <= in.Start && start != end || start > in.End || end < in.Start {
				return true
			}
			return r.ctx.Err() == nil && yield(note.Span{Start: max(start, in.Start), End: min(end, in.End)})
		}
		switch op {
		case query.Line:
			eachLine(r.raw[:in.End], in.Start, each)
		case query.Block:
			eachBlock(r.note(), each)
		case query.Section:
			start := 0
			for _, h := range r.note().Headings {
				if h.Span.Start > start && !each(start, h.Span.Start) {
					return
				}
				start = h.Span.Start
			}
			if start < len(r.raw) {
				each(start, len(r.raw))
			}
		default:
			for _, task := range r.tasksIn(in) {
				wanted := op == query.Task || (op == query.TaskTodo) == (task.Status == " ")
				if wanted && !each(task.Span.Start, task.Span.End) {
					return
				}
			}
		}
	}
}

// eachLine gives each line from start on, without its line end.
func eachLine(text string, start int, each func(start, end int) bool) {
	hasCR := strings.IndexByte(text[start:], '\r') >= 0
	for start < len(text) {
		var size int
		if hasCR {
			size = strings.IndexAny(text[start:], "\r\n")
		} else {
			size = strings.IndexByte(text[start:], '\n')
		}
		if size < 0 {
			size = len(text) - start
		}
		if !each(start, start+size) {
			return
		}
		if start += size + 1; strings.HasPrefix(text[start-1:], "\r\n") {
			start++
		}
	}
}

func eachBlock(n *note.Note, each func(start, end int) bool) {
	for _, h := range n.Headings {
		if !each(h.Span.Start, h.Span.End) {
			return
		}
	}
	for _, b := range n.Blocks {
		if !each(b.Span.Start, b.Span.End) {
			return
		}
	}
}
