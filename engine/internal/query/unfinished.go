package query

import "slices"

// Unfinished returns the query with its last word also taken as the start of a
// longer one, if that is a plain word which ends at the byte end. n is not changed.
func (n *Node) Unfinished(end int) *Node {
	switch {
	case n.Op == Word && n.Field == Anywhere && n.End == end:
		prefix := *n
		prefix.Op = Prefix
		return &Node{Op: Or, Children: []*Node{n, &prefix}}
	case (n.Op == And || n.Op == Or) && len(n.Children) > 0:
		copied, last := *n, len(n.Children)-1
		copied.Children = slices.Clone(n.Children)
		copied.Children[last] = n.Children[last].Unfinished(end)
		return &copied
	}
	return n
}
