package mcpserver

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/engine"
)

// basicRead gives, as text, the file itself.
func basicRead(c *call, args readArgs) (reply, error) {
	if wantsJSON(args.OutputFormat) || len(args.Identifiers) > 0 || args.Outline {
		return readNote(c, args)
	}
	args.IncludeFrontmatter = true
	r, err := readNote(c, args)
	data := membersOf(r.data)
	r.exact = new(part{data.text("content"), data.is("truncated", "true"), data.text("next")}.String())
	return r, err
}

func contentAsJSON(_ *call, _ members, r reply, err error) (reply, error) {
	data := membersOf(r.data)
	if i := data.index("content"); i >= 0 && r.image == nil {
		data[i].name = "text"
		data.set("encoding", "utf-8")
	}
	r.data, r.text = data, ""
	return r, err
}

func activityAsArray(c *call, args members, r reply, err error) (reply, error) {
	if err != nil {
		return r, err
	}
	t, err := c.open(args.text("project"))
	if err != nil {
		return r, err
	}
	data := membersOf(r.data)
	var raw []json.RawMessage
	_ = json.Unmarshal(data.get("results"), &raw) // it was just encoded
	items := mapped(raw, func(raw json.RawMessage) members {
		item := membersOf(raw)
		var updated time.Time
		_ = json.Unmarshal(item.get("updated_at"), &updated)
		item.set("created_at", t.firstSeen(item.text("file_path"), updated))
		return item
	})
	data.set("results", items)
	r.data = data
	if wantsJSON(args.text("output_format")) {
		r.exact = new(string(marshal(items)))
	}
	return r, nil
}

// firstSeen returns the time of a note's oldest version that is kept, unless the file is older.
func (t target) firstSeen(path string, modified time.Time) time.Time {
	req := engine.HistoryRequest{Page: engine.Page{Limit: 1}, ID: path}
	list, err := t.History(t.ctx, t.caller, req)
	if err == nil && list.Total > 1 {
		req.Offset = list.Total - 1
		list, err = t.History(t.ctx, t.caller, req)
	}
	if err == nil && len(list.Versions) > 0 && list.Versions[0].Time.Before(modified) {
		return list.Versions[0].Time
	}
	return modified
}

func withPage(_ *call, _ members, r reply, err error) (reply, error) {
	data := membersOf(r.data)
	data.set("page", data.get("current_page"))
	r.data = data
	return r, err
}

func basicContext(c *call, args contextArgs) (reply, error) {
	args.everyEdge, args.observations = true, basicObservations
	r, err := buildContext(c, args)
	return withPage(c, nil, r, err)
}

// itemMarks finds what stands before the text of a list item or a quote.
var itemMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*(>|[-*+]\s|\d+[.)]\s))*\s*`) })

// basicObservations adds, under the category "note", each line of a list item or
// a paragraph that has a tag and no category.
func basicObservations(n engine.Note) []engine.Observation {
	if len(n.Tags) == 0 {
		return n.Observations
	}
	taken := map[int]bool{}
	for _, o := range n.Observations {
		taken[o.Line] = true
	}
	for _, h := range n.Headings {
		taken[h.Line] = true
	}
	for _, task := range n.Tasks {
		taken[task.Line] = true
	}
	all, line, counted := slices.Clone(n.Observations), 1, 0
	for _, tag := range engine.MarkupOf(n.Content).Tags {
		line += strings.Count(n.Content[counted:tag], "\n")
		counted = tag
		if !taken[line] {
			taken[line] = true
			text, _, _ := strings.Cut(n.Content[strings.LastIndexByte(n.Content[:counted], '\n')+1:], "\n")
			all = append(all, engine.Observation{Category: "note", Text: strings.TrimSpace(itemMarks().ReplaceAllString(text, "")), Line: line})
		}
	}
	slices.SortStableFunc(all, func(a, b engine.Observation) int { return cmp.Compare(a.Line, b.Line) })
	return all
}
