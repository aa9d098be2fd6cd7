package mcpserver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

// maxEdges is how many links build_context lists for one note.
const maxEdges = 200

// related is a note near the primary one, with the link that leads to it; or, with
// the type "relation", a further link.
type related struct {
	Type string `json:"type"`
	noteName
	Relation   string `json:"relation_type"`
	From       string `json:"from_entity"`
	To         string `json:"to_entity"`
	Unresolved bool   `json:"unresolved,omitempty"` // To is a name that no note has yet
	Depth      int    `json:"depth"`
}

// relatedTo lists the notes around n, the nearest first, and then the links among
// them that those entries do not show.
func (g *gathering) relatedTo(ctx context.Context, n engine.Note) (all []related, more bool, err error) {
	depth := min(max(g.args.Depth, 1), 3)
	graph, err := g.view.Graph(ctx, engine.GraphRequest{ID: n.Path, Depth: depth, Limit: 500})
	if err != nil {
		return nil, false, err
	}
	if g.relation != nil {
		graph = g.relation.narrow(graph, n.Path)
	}
	limit, more := min(max(*cmp.Or(g.args.MaxRelated, new(10)), 0), 100), graph.Truncated
	var nodes []engine.GraphNode
	at := map[string]engine.GraphNode{}
	for _, node := range graph.Nodes {
		switch {
		case node.Depth > 0 && node.Modified.Before(g.since):
		case node.Depth > 0 && len(nodes) > limit:
			more = true
		default:
			nodes, at[node.Path] = append(nodes, node), node
		}
	}
	depthOf := map[string]int{}
	for _, node := range graph.Nodes {
		depthOf[node.Path] = node.Depth
	}

	all, shown := []related{}, map[engine.GraphEdge]bool{}
	for _, node := range nodes[1:] {
		r := related{Type: "entity", noteName: noteName{node.Title, node.Permalink, node.Path}, Depth: node.Depth}
		if i := slices.IndexFunc(graph.Edges, func(e engine.GraphEdge) bool {
			return e.From == node.Path && depthOf[e.To] < node.Depth || e.To == node.Path && depthOf[e.From] < node.Depth
		}); i >= 0 {
			r.Relation, r.From, r.To = graph.Edges[i].Type, graph.Edges[i].From, graph.Edges[i].To
			shown[graph.Edges[i]] = !g.args.everyEdge
		}
		all = append(all, r)
	}
	for _, e := range graph.Edges {
		from, hasFrom := at[e.From]
		to, hasTo := at[e.To]
		if hasFrom && hasTo && !shown[e] && min(from.Depth, to.Depth) < depth {
			far := to
			if from.Depth > to.Depth {
				far = from
			}
			all = append(all, related{Type: "relation", noteName: noteName{far.Title, far.Permalink, far.Path}, Relation: e.Type, From: e.From, To: e.To, Depth: far.Depth})
		}
	}
	for _, node := range nodes {
		source := n
		if node.Depth == depth {
			break
		} else if node.Depth > 0 {
			if source, err = g.view.Read(ctx, engine.ReadRequest{ID: node.Path}); err != nil {
				continue // an attachment, or too large: it has no links to give
			}
		}
		all = append(all, g.unresolved(source, node.Depth+1)...)
	}
	if g.args.MaxRelated == nil {
		limit = maxEdges
	}
	return all[:min(len(all), limit)], more || len(all) > limit, ctx.Err()
}

func (g *gathering) unresolved(n engine.Note, depth int) (all []related) {
	for _, link := range n.Links {
		r := related{Type: "relation", noteName: noteName{Title: link.Target}, Relation: link.Type, From: n.Path, To: link.Target, Unresolved: true, Depth: depth}
		if link.Resolved == nil && len(all) <= maxEdges && !slices.Contains(all, r) && (g.relation == nil || g.relation.fitsLink(link)) {
			all = append(all, r)
		}
	}
	return all
}

// A relationPattern is the end of a URL such as people/*/works_at/*.
type relationPattern struct {
	kind    string // as a slug
	targets pattern
}

func (p *relationPattern) fitsLink(link engine.Link) bool {
	return engine.Slug(link.Type) == p.kind && p.targets.fits(engine.Summary{Path: link.Target})
}

// narrow keeps of a graph the links that fit from one note, and the notes at their ends.
func (p *relationPattern) narrow(graph engine.Graph, from string) engine.Graph {
	narrowed := engine.Graph{Nodes: graph.Nodes[:1:1], Truncated: graph.Truncated}
	for _, node := range graph.Nodes[1:] {
		i := slices.IndexFunc(graph.Edges, func(e engine.GraphEdge) bool {
			return e.From == from && e.To == node.Path && engine.Slug(e.Type) == p.kind
		})
		if i >= 0 && p.targets.fits(engine.Summary{Path: node.Path, Permalink: node.Permalink}) {
			narrowed.Nodes, narrowed.Edges = append(narrowed.Nodes, node), append(narrowed.Edges, graph.Edges[i])
		}
	}
	return narrowed
}

// withRelation reads a pattern as SOURCES/RELATION/TARGETS, trying each of its inner
// parts as the relation. It returns the notes that have such a link, and sets g.relation.
func (g *gathering) withRelation(ctx context.Context, id string) (notes []engine.Summary, err error) {
	parts := strings.Split(id, "/")
	for i := len(parts) - 2; i > 0 && len(notes) == 0; i-- {
		if isPattern(parts[i]) {
			continue
		}
		g.relation = &relationPattern{kind: engine.Slug(parts[i])}
		if g.relation.targets, err = newPattern(strings.Join(parts[i+1:], "/"), g.project); err != nil {
			return nil, err
		}
		sources, err := matching(ctx, g.view, g.project, strings.Join(parts[:i], "/"), "")
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			n, err := g.view.Read(ctx, engine.ReadRequest{ID: source.Path})
			if err != nil && codeOf(err) != engine.CodeTooLarge {
				return nil, err
			}
			if !slices.ContainsFunc(n.Links, func(l engine.Link) bool { return engine.Slug(l.Type) == g.relation.kind }) {
				continue
			}
			if links, more, err := g.relatedTo(ctx, n); err != nil {
				return nil, err
			} else if len(links) > 0 || more {
				notes = append(notes, source)
			}
		}
	}
	return notes, nil
}
