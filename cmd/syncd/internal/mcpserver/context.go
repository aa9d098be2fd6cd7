package mcpserver

import (
	"cmp"
	"context"
	"errors"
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
		Problem   string `json:"problem,omitempty"` // why it has no content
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
	var named []string // the note to bring up to date first, as a read of it would
	if !isPattern(id) {
		named = []string{id}
	}
	view, err := t.View(t.ctx, t.caller, named...)
	if err != nil {
		return reply{}, err
	}
	defer view.Close()
	g := gathering{view: view, args: args, since: since, page: args.of(10)}
	results, total, err := g.gather(t.ctx, id)
	if err != nil {
		return reply{}, err
	}
	data := struct {
		Results []noteContext `json:"results"`
		paged
	}{Results: results, paged: pagedBy(g.page, engine.Paged{Snapshot: view.Snapshot(), Total: total})}
	return reply{data: data, text: listing(data.paged, "Notes", results, noteContext.String)}, nil
}

func isPattern(id string) bool { return strings.Contains(id, "*") }

func (r noteContext) String() string {
	text := fmt.Sprintf("%s (%s)\n%s", r.Primary.Title, r.Primary.FilePath, r.Primary.Content)
	if r.Primary.Problem != "" {
		text += "[" + r.Primary.Problem + "]"
	}
	if r.Primary.Truncated {
		text += "\n[read_note gives the rest]"
	}
	for _, other := range r.Related {
		text += fmt.Sprintf("\n  %s %s %s", other.From, other.Relation, other.To)
	}
	return text
}

// A gathering makes one reply, whose many queries all ask one view.
type gathering struct {
	view  *engine.View
	args  contextArgs
	since time.Time
	page  engine.Page
}

// gather returns the page's part of the notes that id names, and how many there are in all.
func (g *gathering) gather(ctx context.Context, id string) (results []noteContext, total int, err error) {
	notes := []engine.Summary{{Path: id}}
	if isPattern(id) {
		if notes, err = matching(ctx, g.view, id, ""); err != nil {
			return nil, 0, err
		}
	}
	results, total, notes = []noteContext{}, len(notes), pageOf(notes, g.page)
	for _, listed := range notes {
		n, err := g.view.Read(ctx, engine.ReadRequest{ID: listed.Path})
		problem := ""
		if refusal, ok := errors.AsType[*engine.Error](err); ok && isPattern(id) && refusal.Code == engine.CodeTooLarge {
			n, problem = engine.Note{Summary: listed}, refusal.Detail
		} else if err != nil {
			return nil, 0, err
		}
		graph, err := g.view.Graph(ctx, engine.GraphRequest{ID: n.Path, Depth: min(max(g.args.Depth, 1), 3), Limit: 500})
		if err != nil {
			return nil, 0, err
		}
		result := g.contextOf(n, graph, maxText/2/len(notes))
		result.Primary.Problem = problem
		results = append(results, result)
	}
	return results, total, nil
}

func (g *gathering) contextOf(n engine.Note, graph engine.Graph, room int) noteContext {
	out := noteContext{Related: []related{}}
	p := &out.Primary
	p.Type, p.noteName, p.Checksum, p.Content = "entity", nameOf(n.Summary), n.Hash, n.Body
	if p.Truncated = len(n.Body) > room; p.Truncated {
		p.Content = strings.ToValidUTF8(n.Body[:room], "")
	}
	out.Observations = mapped(n.Observations[:min(len(n.Observations), maxObservations)], func(o engine.Observation) observation {
		return observation{o.Category, fmt.Sprintf("%.500s", o.Text), o.Line}
	})
	depth := map[string]int{}
	for _, node := range graph.Nodes {
		depth[node.Path] = node.Depth
	}
	for _, node := range graph.Nodes {
		if node.Depth == 0 || node.Modified.Before(g.since) || len(out.Related) >= min(*cmp.Or(g.args.MaxRelated, new(10)), 100) {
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
	return out
}
