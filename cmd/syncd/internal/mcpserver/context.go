package mcpserver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

const maxObservations = 50

func contextTools() []tool {
	return []tool{define("build_context", reads, "Gather a note, or the notes under a URL that ends in *, with their observations and the notes linked to and from them.", buildContext)}
}

type contextArgs struct {
	URL        string `json:"url" jsonschema:"memory://folder/note, a path or a title; * stands for any text"`
	Depth      int    `json:"depth,omitempty" jsonschema:"How many links away; 1 by default"`
	Timeframe  string `json:"timeframe,omitempty" jsonschema:"Only related notes changed since, such as 7d"`
	MaxRelated *int   `json:"max_related,omitempty" jsonschema:"10 by default"`
	paging
	inVault
}

type noteContext struct {
	Primary struct {
		Type string `json:"type"`
		noteName
		Checksum  string `json:"checksum"`
		Content   string `json:"content"`
		Truncated bool   `json:"truncated,omitempty"`
	} `json:"primary_result"`
	Observations []observation `json:"observations"`
	Related      []related     `json:"related_results"`
}

type observation struct {
	Category string `json:"category"`
	Content  string `json:"content"`
	Line     int    `json:"line"`
}

type related struct {
	Type string `json:"type"`
	noteName
	Relation string `json:"relation_type"`
	From     string `json:"from_entity"`
	To       string `json:"to_entity"`
	Depth    int    `json:"depth"`
}

func buildContext(c *call, args contextArgs) (reply, error) {
	since, err := startOf(args.Timeframe)
	if err != nil {
		return reply{}, err
	}
	t, id, err := c.address(args.Project, args.URL)
	if err != nil {
		return reply{}, err
	}
	page, ids, wild := args.of(10), []string{id}, strings.Contains(id, "*")
	var at engine.Snapshot
	if wild {
		var notes []engine.Summary
		if notes, at, err = t.matching(id, ""); err != nil {
			return reply{}, err
		}
		ids = mapped(notes, func(s engine.Summary) string { return s.Path })
	}
	results, shown := []noteContext{}, pageOf(ids, page)
	for _, id := range shown {
		result, seen, err := t.contextOf(id, args, since, maxText/2/len(shown))
		if wild && codeOf(err) == engine.CodeNotFound {
			continue // deleted since it was listed
		} else if err != nil {
			return reply{}, err
		}
		results, at = append(results, result), seen
	}
	data := struct {
		Results []noteContext `json:"results"`
		paged
	}{results, pagedBy(page, engine.Paged{Snapshot: at, Total: len(ids)})}
	return reply{data: data, text: listing(data.paged, "Notes", results, func(r noteContext) string {
		text := fmt.Sprintf("%s (%s)\n%s", r.Primary.Title, r.Primary.FilePath, r.Primary.Content)
		if r.Primary.Truncated {
			text += "\n[read_note gives the rest]"
		}
		for _, other := range r.Related {
			text += fmt.Sprintf("\n  %s %s %s", other.From, other.Relation, other.To)
		}
		return text
	})}, nil
}

func (t target) contextOf(id string, args contextArgs, since time.Time, room int) (noteContext, engine.Snapshot, error) {
	out := noteContext{Related: []related{}}
	n, err := t.Read(t.ctx, t.caller, engine.ReadRequest{ID: id})
	if err != nil {
		return out, n.Snapshot, err
	}
	p := &out.Primary
	p.Type, p.noteName, p.Checksum, p.Content = "entity", nameOf(n.Summary), n.Hash, n.Body
	if p.Truncated = len(n.Body) > room; p.Truncated {
		p.Content = strings.ToValidUTF8(n.Body[:room], "")
	}
	out.Observations = mapped(n.Observations[:min(len(n.Observations), maxObservations)], func(o engine.Observation) observation {
		return observation{o.Category, fmt.Sprintf("%.500s", o.Text), o.Line}
	})
	graph, err := t.Graph(t.ctx, t.caller, engine.GraphRequest{ID: n.Path, Depth: min(max(args.Depth, 1), 3), Limit: 500})
	depth := map[string]int{}
	for _, node := range graph.Nodes {
		depth[node.Path] = node.Depth
	}
	for _, node := range graph.Nodes {
		if node.Depth == 0 || node.Modified.Before(since) || len(out.Related) >= min(*cmp.Or(args.MaxRelated, new(10)), 100) {
			continue
		}
		r := related{Type: "entity", noteName: noteName{node.Title, node.Permalink, node.Path}, Depth: node.Depth}
		if i := slices.IndexFunc(graph.Edges, func(e engine.GraphEdge) bool {
			return e.From == node.Path && depth[e.To] < node.Depth || e.To == node.Path && depth[e.From] < node.Depth
		}); i >= 0 {
			r.Relation, r.From, r.To = graph.Edges[i].Type, graph.Edges[i].From, graph.Edges[i].To
		}
		out.Related = append(out.Related, r)
	}
	return out, graph.Snapshot, err
}
