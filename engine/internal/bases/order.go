package bases

import (
	"context"
	"math"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
)

// An Order is what a view's pages have in common, in a form that is cheap to keep. It
// holds for runs with the same request, but for the page. It never changes.
type Order struct {
	rows      []orderedRow
	summaries []Summary
	warnings  []string
}

type orderedRow struct {
	entry        *catalog.Entry
	firstOfGroup *catalog.Entry // nil if the view has no groups
}

// Order finds and sorts all of a view's rows. It fails as [Base.Run] does.
func (b *Base) Order(ctx context.Context, v *View, req Request) (*Order, error) {
	var rows []row
	t, err := b.tabulate(ctx, v, req, func(t *tabulation) {
		rows = t.arrange(math.MaxInt)
		t.conclude(rows)
	})
	if err != nil {
		return nil, err
	}
	o := &Order{rows: make([]orderedRow, len(rows)), summaries: t.Summaries, warnings: t.Warnings}
	for i, r := range rows {
		o.rows[i].entry = r.Entry
		if r.first != nil {
			o.rows[i].firstOfGroup = r.first.Entry
		}
	}
	return o, nil
}

// fillFrom is fill for a view whose order is known.
func (t *tabulation) fillFrom(o *Order, offset, limit int) {
	t.Total, t.Summaries, t.Warnings = len(o.rows), o.summaries, slices.Clone(o.warnings)
	end := min(t.Total, offset+limit)
	var page []row
	for _, known := range o.rows[min(offset, end):end] {
		r := row{file: t.file(known.entry)}
		if known.firstOfGroup != nil {
			// A failure is among the order's warnings.
			if out := t.evaluate(&t.view.group.expression, t.file(known.firstOfGroup)); out.err == "" && !isEmpty(out.value) {
				r.group = out.value
			}
		}
		page = append(page, r)
	}
	t.show(page)
	t.warnOfTroubles()
}
