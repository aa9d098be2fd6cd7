package render

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"github.com/syncd/syncd/engine/internal/note"
)

// nameBlocks gives each of the index's block IDs to the node that starts on its
// block's line. blocks has each parent before its children.
func (d *document) nameBlocks(blocks []ast.Node) {
	if len(d.source.markup.BlockIDs) == 0 {
		return
	}
	byLine := map[int][]ast.Node{}
	for _, n := range blocks {
		if n.Pos() >= 0 && n.Parent() != nil {
			byLine[d.line(n)] = append(byLine[d.line(n)], n)
		}
	}
	for _, m := range d.marks {
		if m.kind != blockIDMark {
			continue
		}
		id := d.source.markup.BlockIDs[m.index]
		if nodes := byLine[d.lineAt(id.Block.Start-d.start)]; nodes != nil {
			setBlockID(d.nodeOf(id, nodes), strings.ToLower(string(d.text[m.Start+len("^"):m.End])))
		}
	}
}

// nodeOf picks, among the nodes that start on a block's line, the outermost that
// holds nothing beyond the block. A list is named only by an ID that follows it.
func (d *document) nodeOf(id note.BlockID, nodes []ast.Node) ast.Node {
	for _, n := range nodes {
		last := n
		for last.LastChild() != nil && last.LastChild().Type() == ast.TypeBlock {
			last = last.LastChild()
		}
		if d.start+last.Pos() < id.Block.End && (n.Kind() != ast.KindList || id.Span.Start >= id.Block.End) {
			return n
		}
	}
	return nodes[len(nodes)-1]
}

// setBlockID marks a node, or the spot before it if it has no tag to carry the ID.
func setBlockID(n ast.Node, id string) {
	if n.Kind() == ast.KindTextBlock {
		n = n.Parent()
	}
	_, taken := n.AttributeString("data-block")
	switch n.Kind() {
	case ast.KindParagraph, ast.KindHeading, ast.KindList, ast.KindListItem, ast.KindBlockquote, extast.KindTable:
		if !taken {
			n.SetAttributeString("data-block", id)
			return
		}
	}
	n.Parent().InsertBefore(n.Parent(), n, &element{open: fmt.Sprintf(`<span data-block="%s">`, id), close: "</span>"})
}

// blockIDOf returns a node's ID as an attribute, for the tag that replaces it.
func blockIDOf(n ast.Node) string {
	if id, ok := n.AttributeString("data-block"); ok {
		return fmt.Sprintf(` data-block="%s"`, id)
	}
	return ""
}

// onlyID reports whether a paragraph or a table's row is an ID and nothing else.
func onlyID(n ast.Node) bool {
	if n.Kind() == extast.KindTableRow && n.HasChildren() {
		n = n.FirstChild()
	} else if n.Kind() != ast.KindParagraph || blockIDOf(n) != "" {
		return false
	}
	m, ok := n.FirstChild().(*marked)
	return ok && m.kind == blockIDMark
}
