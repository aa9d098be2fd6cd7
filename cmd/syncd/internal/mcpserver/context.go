package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

const (
	maxObservations = 50
	contextTries    = 3 // at getting a whole reply from one revision
)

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
	var g *gathering
	for range contextTries {
		g = &gathering{target: t, args: args, since: since, page: args.of(10), results: []noteContext{}}
		if err := g.gather(id); err != nil {
			return reply{}, err
		}
		if !g.mixed || g.Stale { // while the index is behind, another try would do no better
			break
		}
	}
	data := struct {
		Results []noteContext `json:"results"`
		paged
		Notice string `json:"notice,omitempty"`
	}{Results: g.results, paged: pagedBy(g.page, g.Paged)}
	text := listing(data.paged, "Notes", g.results, noteContext.String)
	if g.mixed {
		data.Stale, data.Notice = true, "The vault changed while this was gathered, so its parts may not agree. Call again if that matters."
	}
	return reply{data: data, text: text + data.Notice}, nil
}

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

// A gathering is one try at a reply. That takes several calls of the engine,
// and each may answer from another revision.
type gathering struct {
	target
	args  contextArgs
	since time.Time
	page  engine.Page

	engine.Paged
	results []noteContext
	begun   bool
	mixed   bool // its parts are not of one revision
}

func (g *gathering) saw(at engine.Snapshot) {
	g.mixed = g.mixed || g.begun && at.Revision != g.Revision
	g.Revision, g.Stale, g.begun = at.Revision, g.Stale || at.Stale, true
}

func (g *gathering) gather(id string) error {
	notes, wild := []engine.Summary{{Path: id}}, strings.Contains(id, "*")
	if wild {
		matches, at, err := g.matching(id, "")
		if err != nil {
			return err
		}
		g.saw(at)
		notes = matches
	}
	g.Total, notes = len(notes), pageOf(notes, g.page)
	for _, listed := range notes {
		n, err := g.Read(g.ctx, g.caller, engine.ReadRequest{ID: listed.Path})
		problem := ""
		switch refusal, _ := errors.AsType[*engine.Error](err); {
		case err == nil:
			g.saw(n.Snapshot)
		case wild && codeOf(err) == engine.CodeNotFound:
			g.mixed = true // gone since it was listed
			continue
		case wild && codeOf(err) == engine.CodeTooLarge:
			n, problem = engine.Note{Summary: listed}, refusal.Detail
		default:
			return err
		}
		graph, err := g.Graph(g.ctx, g.caller, engine.GraphRequest{ID: n.Path, Depth: min(max(g.args.Depth, 1), 3), Limit: 500})
		switch {
		case err == nil:
			g.saw(graph.Snapshot)
		case codeOf(err) == engine.CodeNotFound:
			g.mixed = true // gone since it was read, or not yet indexed
		default:
			return err
		}
		result := g.contextOf(n, graph, maxText/2/len(notes))
		result.Primary.Problem = problem
		g.results = append(g.results, result)
	}
	return nil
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
