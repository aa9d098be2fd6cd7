package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/syncd/syncd/engine"
)

// staleNotice is how a reply in text says that its snapshot is stale.
const staleNotice = "The vault is still being indexed, so this may be incomplete.\n"

// paging holds the arguments of a tool that lists.
type paging struct {
	Page     int `json:"page,omitempty" jsonschema:"From 1"`
	PageSize int `json:"page_size,omitempty" jsonschema:"At most 200"`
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
	return paged{got.Snapshot, page.Offset/page.Limit + 1, page.Limit, got.Total, page.Offset+page.Limit < got.Total}
}

func pageOf[T any](all []T, page engine.Page) []T {
	return all[min(page.Offset, len(all)):min(page.Offset+page.Limit, len(all))]
}

// listReply is a page of items. Its JSON has them under field, beside p's own fields.
func listReply[T any](field string, p paged, what string, items []T, line func(T) string) reply {
	data := fmt.Appendf(nil, "{%q:%s,%s", field, marshal(items), marshal(p)[len("{"):])
	return reply{data: json.RawMessage(data), text: listing(p, what, items, line)}
}

// listing writes a page as a count, a line for each item, and how to get more.
func listing[T any](p paged, what string, items []T, line func(T) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d\n", what, p.Total)
	for _, item := range items {
		b.WriteString("- " + line(item) + "\n")
	}
	if p.HasMore {
		fmt.Fprintf(&b, "There are more: call again with page=%d.\n", p.CurrentPage+1)
	}
	if p.Stale {
		b.WriteString(staleNotice)
	}
	return b.String()
}
