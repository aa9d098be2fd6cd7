package query

import (
	"time"

	"github.com/syncd/syncd/engine/internal/when"
)

// modified reads the value of "modified:".
func (p *parser) modified() (*Node, error) {
	n := &Node{Op: Modified, Start: p.pos, To: time.Date(1e4, 1, 2, 0, 0, 0, 0, time.UTC)}
	relation := p.relation()
	text, ok := p.quoted()
	if !ok {
		text = p.bare()
	}
	n.End = p.pos
	span, ok := when.Parse(text, p.now)
	if !ok {
		return nil, p.errorAt(n.Start, "modified: cannot read %q; give a date or an age, as in modified:>2026-01-01 or modified:7d", text)
	}
	if span.IsInstant() && (relation == "" || relation == "=") {
		relation = ">=" // "modified:7d" is the last seven days
	}
	from, to := span.From, span.To
	switch relation {
	case "<":
		n.To = from
	case "<=":
		n.To = to
	case ">":
		n.From = to
	case ">=":
		n.From = from
	default:
		n.From, n.To = from, to
	}
	return n, nil
}
