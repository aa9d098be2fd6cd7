package engine

import (
	"fmt"
	"testing"
)

func describeGraphNode(n GraphNode) string { return fmt.Sprintf("%d %s", n.Depth, n.Path) }
func describeGraphEdge(e GraphEdge) string { return e.From + " " + e.Type + " " + e.To }

func TestGraphFollowsLinksInBothDirections(t *testing.T) {
	v := newVault(t, garden)
	g, err := v.Graph(t.Context(), Caller{}, GraphRequest{ID: "Brook.md"})
	wantList(t, g.Nodes, err, describeGraphNode, "0 Brook.md; 1 Pond.md; 1 Well.md")
	wantList(t, g.Edges, err, describeGraphEdge, "Brook.md into Pond.md; Brook.md links_to Pond.md; Brook.md links_to Well.md; Pond.md fed_by Brook.md")

	g, err = v.Graph(t.Context(), Caller{}, GraphRequest{ID: "Brook.md", Depth: 3})
	wantList(t, g.Nodes, err, describeGraphNode, "0 Brook.md; 1 Pond.md; 1 Well.md; 2 map.png; 2 Private/Diary.md; 3 Plan.canvas; 3 Shed.md")
	g, err = v.Graph(t.Context(), outsider, GraphRequest{ID: "Brook.md", Depth: 10})
	wantList(t, g.Nodes, err, describeGraphNode, "0 Brook.md; 1 Pond.md; 1 Well.md; 2 map.png; 3 Plan.canvas")

	for _, req := range []GraphRequest{{ID: "Brook.md", Depth: 11}, {ID: "Brook.md", Limit: -1}} {
		_, err = v.Graph(t.Context(), Caller{}, req)
		wantRefusal(t, err, CodeInvalidRequest)
	}
}

func TestGraphSaysWhenItIsCut(t *testing.T) {
	v := newVault(t, map[string]string{"hub.md": "", "a.md": "[[hub]]", "b.md": "[[hub]]", "z/c.md": "[[./hub]]", "z/hub.md": ""})
	for limit, want := range map[int]string{2: "0 hub.md; 1 a.md", 3: "0 hub.md; 1 a.md; 1 b.md"} {
		g, err := v.Graph(t.Context(), Caller{}, GraphRequest{ID: "hub.md", Limit: limit})
		wantList(t, g.Nodes, err, describeGraphNode, want)
		if g.Truncated != (limit == 2) || len(g.Edges) != limit-1 {
			t.Errorf("with %d nodes: %+v", limit, g)
		}
	}
}

func TestOrphans(t *testing.T) {
	v := newVault(t, garden)
	path := func(s Summary) string { return s.Path }
	list, err := v.Orphans(t.Context(), Caller{}, Page{})
	wantList(t, list.Notes, err, path, "Lone.md")
	list, err = v.Orphans(t.Context(), outsider, Page{})
	wantList(t, list.Notes, err, path, "Lone.md; Shed.md")
}
