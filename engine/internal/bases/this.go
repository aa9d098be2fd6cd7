package bases

// UsesThis reports whether what the base shows can depend on the note that it is shown in.
func (b *Base) UsesThis() (uses bool) {
	for _, x := range b.expressions {
		x.root.walk(func(n *node) { uses = uses || n.op == opThis })
	}
	return uses
}
