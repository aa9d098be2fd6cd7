package mcpserver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/syncd/syncd/engine"
)

// What a reply says, in its text and in its notice, of a flag that it has.
const (
	staleNotice     = "The vault is still being indexed, so this may be incomplete.\n"
	dryRunNotice    = "A dry run; nothing was changed.\n"
	unindexedNotice = "It is saved, but searches may not show it yet.\n"
)

func moreNotice(page int) string {
	return fmt.Sprintf("There are more: call again with page=%d.\n", page+1)
}

// paging holds the arguments of a tool that lists.
type paging struct {
	Page     int `json:"page,omitempty"`
	PageSize int `json:"page_size,omitempty"`
}

// paged ends a reply that is part of a list.
type paged struct {
	engine.Snapshot
	CurrentPage int  `json:"current_page"`
	PageSize    int  `json:"page_size"`
	Total       int  `json:"total"`
	HasMore     bool `json:"has_more"`
}

func (p paging) of(usual int) engine.Page {
	size := min(cmp.Or(max(p.PageSize, 0), usual), 200)
	return engine.Page{Limit: size, Offset: (min(max(p.Page, 1), 1<<20) - 1) * size}
}

func pagedBy(page engine.Page, got engine.Paged) paged {
	return paged{
		Snapshot: got.Snapshot, CurrentPage: page.Offset/page.Limit + 1, PageSize: page.Limit,
		Total: got.Total, HasMore: page.Offset+page.Limit < got.Total,
	}
}

func pageOf[T any](all []T, page engine.Page) []T {
	return all[min(page.Offset, len(all)):min(page.Offset+page.Limit, len(all))]
}

// listReply is a page of items. Its JSON has them under field, beside p's own fields.
func listReply[T any](field string, p paged, what string, items []T, line func(T) string) reply {
	data := append(members{{"listing", marshal(what)}, {field, marshal(append([]T{}, items...))}}, membersOf(p)...)
	return reply{data: data, text: listing(p, what, items, line)}
}

// listing writes a page as a count, a line for each item, and how to get more.
func listing[T any](p paged, what string, items []T, line func(T) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d\n", what, p.Total)
	for _, item := range items {
		b.WriteString("- " + line(item) + "\n")
	}
	if len(items) == 0 && p.Total > 0 {
		fmt.Fprintf(&b, "Page %d is past the end.\n", p.CurrentPage)
	}
	if p.HasMore {
		b.WriteString(moreNotice(p.CurrentPage))
	}
	if p.Stale {
		b.WriteString(staleNotice)
	}
	return b.String()
}
