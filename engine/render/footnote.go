package render

import (
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// inlineNotes reads "^[text]" as a footnote. It only marks the two ends, so that
// what lies between is parsed as any prose is, and then moves that to the foot.
type inlineNotes struct {
	ends    [][2]*element
	closeAt int // the offset of the bracket that the open note waits for, or 0
}

func (*inlineNotes) Trigger() []byte { return []byte("^]") }

func (p *inlineNotes) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	if line[0] == ']' && at.Start == p.closeAt && p.closeAt > 0 {
		block.Advance(1)
		return p.ends[len(p.ends)-1][1]
	}
	if line[0] != '^' || len(line) < 2 || line[1] != '[' || at.Start < p.closeAt {
		return nil
	}
	length := closingBracket(line[1:])
	if length <= 1 {
		return nil
	}
	p.ends, p.closeAt = append(p.ends, [2]*element{{open: "^["}, {open: "]"}}), at.Start+1+length
	block.Advance(2)
	return p.ends[len(p.ends)-1][0]
}

// closingBracket returns the offset of the bracket that closes the first, or 0.
func closingBracket(line []byte) int {
	for i, depth := 0, 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return 0
}

// moveToFoot makes a footnote of each note. One whose ends were parted, as by
// emphasis, stays as it was typed.
func (p *inlineNotes) moveToFoot(root ast.Node) {
	if len(p.ends) == 0 {
		return
	}
	list, found := root.LastChild().(*extast.FootnoteList)
	if !found {
		list = extast.NewFootnoteList()
	}
	for _, ends := range p.ends {
		parent := ends[0].Parent()
		if parent == nil || ends[1].Parent() != parent {
			continue
		}
		note, words := extast.NewFootnote(nil), ast.NewParagraph()
		note.Index = -list.ChildCount() - 1 // which no other has, until they are numbered
		for ends[0].NextSibling() != ast.Node(ends[1]) {
			words.AppendChild(words, ends[0].NextSibling())
		}
		words.AppendChild(words, extast.NewFootnoteBacklink(note.Index))
		note.AppendChild(note, words)
		list.AppendChild(list, note)
		parent.ReplaceChild(parent, ends[0], extast.NewFootnoteLink(note.Index))
		parent.RemoveChild(parent, ends[1])
	}
	if !found && list.HasChildren() {
		root.AppendChild(root, list)
	}
	numberFootnotes(root, list)
}

// numberFootnotes numbers and sorts footnotes in the order that the text refers to them.
func numberFootnotes(root ast.Node, list *extast.FootnoteList) {
	numbers := map[int]int{}
	renumber := func(index *int) {
		if numbers[*index] == 0 {
			numbers[*index] = len(numbers) + 1
		}
		*index = numbers[*index]
	}
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *extast.FootnoteLink:
			renumber(&n.Index)
		case *extast.Footnote:
			renumber(&n.Index)
		case *extast.FootnoteBacklink:
			renumber(&n.Index)
		}
		return ast.WalkContinue, nil
	})
	list.SortChildren(func(a, b ast.Node) int { return a.(*extast.Footnote).Index - b.(*extast.Footnote).Index })
}
