package read

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

const (
	maxGraphDepth     = 10
	defaultGraphNodes = 200
	maxGraphNodes     = 1000
	maxGraphEdges     = 10_000
)

// GraphRequest asks for the files around one.
//
//syncd:public
type GraphRequest struct {
	ID    string
	Depth int // links away, in either direction; 0 is 1, at most 10
	Limit int // nodes; 0 is 200, at most 1,000
}

// Graph is a file's neighbours, the nearest first, and the links among them.
//
//syncd:public
type Graph struct {
	Snapshot
	Nodes     []GraphNode `json:"nodes"`
	Edges     []GraphEdge `json:"edges"`
	Truncated bool        `json:"truncated" doc:"Nodes or edges within the depth were left out"`
}

// GraphNode is a note, canvas or attachment in a [Graph].
//
//syncd:public
type GraphNode struct {
	Path      string    `json:"path"`
	Permalink string    `json:"permalink"`
	Title     string    `json:"title"`
	Modified  time.Time `json:"modified"`
	Depth     int       `json:"depth" doc:"How many links away from the first node"`
}

// GraphEdge stands for all the links of one type from one file to another.
//
//syncd:public
type GraphEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"type"`
}

// Graph returns the files that are within some links of one, in either
// direction. It never passes through a file that is out of the caller's scope.
func (vw *View) Graph(ctx context.Context, req GraphRequest) (Graph, error) {
	if req.Depth < 0 || req.Depth > maxGraphDepth {
		return Graph{}, fault.Errorf(fault.CodeInvalidRequest, "depth is %d; give one from 1 to %d", req.Depth, maxGraphDepth)
	}
	if req.Limit < 0 || req.Limit > maxGraphNodes {
		return Graph{}, fault.Errorf(fault.CodeInvalidRequest, "limit is %d; give one from 1 to %d", req.Limit, maxGraphNodes)
	}
	r, err := vw.beginRead(ctx, Page{}, "graph")
	if err != nil {
		return Graph{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	centre, err := r.find(req.ID)
	if err != nil {
		return Graph{}, vw.q.committer.Failed(err)
	}
	w := graphWalk{
		reading: r, graph: Graph{Snapshot: r.snapshot(), Edges: []GraphEdge{}}, room: cmp.Or(req.Limit, defaultGraphNodes),
		reached: map[*catalog.Entry]bool{}, arrows: map[*catalog.Entry][]arrow{},
	}
	if err := w.run(ctx, centre, cmp.Or(req.Depth, 1)); err != nil {
		return Graph{}, vw.q.committer.Failed(err)
	}
	return w.graph, nil
}

// arrow is a link that leads to another file.
type arrow struct {
	to       *catalog.Entry
	linkType string
}

// graphWalk goes breadth first, and stops reading once the graph is full, so a
// note with thousands of backlinks costs no more records than the limit.
type graphWalk struct {
	*reading
	graph   Graph
	room    int
	queue   []*catalog.Entry // beside graph.Nodes
	reached map[*catalog.Entry]bool
	arrows  map[*catalog.Entry][]arrow
}

func (w *graphWalk) run(ctx context.Context, centre *catalog.Entry, depth int) error {
	w.reach(centre, 0)
	for i := 0; i < len(w.queue) && w.graph.Nodes[i].Depth < depth && !w.graph.Truncated; i++ {
		if err := w.expand(ctx, w.queue[i], w.graph.Nodes[i].Depth+1); err != nil {
			return err
		}
	}
	for _, from := range w.queue {
		arrows, err := w.arrowsFrom(ctx, from)
		if err != nil {
			return err
		}
		for _, a := range arrows {
			if !w.reached[a.to] {
				continue
			}
			if len(w.graph.Edges) == maxGraphEdges {
				w.graph.Truncated = true
				return nil
			}
			w.graph.Edges = append(w.graph.Edges, GraphEdge{From: from.Path, To: a.to.Path, Type: a.linkType})
		}
	}
	return nil
}

func (w *graphWalk) expand(ctx context.Context, entry *catalog.Entry, depth int) error {
	arrows, err := w.arrowsFrom(ctx, entry)
	if err != nil {
		return err
	}
	for _, a := range arrows {
		w.reach(a.to, depth)
	}
	sources, err := w.possibleSources(entry)
	if err != nil {
		return err
	}
	for _, from := range sources {
		if w.reached[from] || w.graph.Truncated {
			continue
		}
		if arrows, err = w.arrowsFrom(ctx, from); err != nil {
			return err
		}
		for _, a := range arrows {
			if a.to == entry {
				w.reach(from, depth)
			}
		}
	}
	return nil
}

func (w *graphWalk) reach(entry *catalog.Entry, depth int) {
	switch {
	case w.reached[entry]:
	case len(w.queue) == w.room:
		w.graph.Truncated = true
	default:
		s := w.summary(entry)
		w.reached[entry], w.queue = true, append(w.queue, entry)
		w.graph.Nodes = append(w.graph.Nodes, GraphNode{Path: s.Path, Permalink: s.Permalink, Title: s.Title, Modified: s.Modified, Depth: depth})
	}
}

// arrowsFrom returns where a file links to, once for each target and type.
func (w *graphWalk) arrowsFrom(ctx context.Context, from *catalog.Entry) ([]arrow, error) {
	arrows, known := w.arrows[from]
	if known || !from.Is(catalog.HasLinks) {
		return arrows, nil
	}
	err := w.withNote(ctx, from, func(n *note.Note) error {
		seen := map[arrow]bool{}
		for _, link := range n.Links {
			if a := (arrow{w.leadsTo(from, link), link.Type}); a.to != nil && a.to != from && !seen[a] {
				seen[a], arrows = true, append(arrows, arrow{a.to, strings.Clone(a.linkType)})
			}
		}
		return nil
	})
	w.arrows[from] = arrows
	return arrows, err
}
