package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func canvasCard(id, text string, x int) string {
	return fmt.Sprintf(`{"id":%q,"type":"text","text":%q,"x":%d,"y":0,"width":250,"height":60}`, id, text, x)
}

// canvasWith lays out nodes and edges as Obsidian does, one on each line.
func canvasWith(items ...string) string {
	var nodes, edges []string
	for _, item := range items {
		if strings.Contains(item, "fromNode") {
			edges = append(edges, item)
		} else {
			nodes = append(nodes, item)
		}
	}
	list := func(items []string) string {
		if len(items) == 0 {
			return "[]"
		}
		return "[\n\t\t" + strings.Join(items, ",\n\t\t") + "\n\t]"
	}
	return "{\n\t\"nodes\":" + list(nodes) + ",\n\t\"edges\":" + list(edges) + "\n}"
}

func canvasWrite(path, text string) PutFile {
	return PutFile{Path: path, Content: strings.NewReader(text), IfMatch: "*"}
}

// reformatted sorts the keys of some JSON, and gives each a line.
func reformatted(text string) string {
	var value any
	_ = json.Unmarshal([]byte(text), &value)
	data, _ := json.MarshalIndent(value, "", "  ")
	return string(data)
}

func onOneLine(text string) string {
	var b bytes.Buffer
	_ = json.Compact(&b, []byte(text))
	return b.String()
}

var (
	planCard, compostCard = canvasCard("p", "Garden plan", 0), canvasCard("c", "Compost", 300)
	seedCard, ownCard     = canvasCard("s", "Order seed potatoes", 600), canvasCard("o", "Order seed onions", 900)
	seedEdge              = `{"id":"e","fromNode":"p","toNode":"s"}`
)

func TestACanvasIsJudgedByItsNodesAndEdges(t *testing.T) {
	of := canvasWith
	plan, compost, seed, own, edge := planCard, compostCard, seedCard, ownCard, seedEdge
	moved, dragged := canvasCard("p", "Garden plan", 40), canvasCard("p", "Garden plan", 80)
	says := func(text string) string { return canvasCard("p", text, 0) }
	for name, c := range map[string]struct {
		versions []string // the first is on disk, and the rest are written
		save     string
		lost     int
		want     string // after they are reapplied
	}{
		"a card added":    {[]string{of(plan), of(plan, seed)}, of(plan, own), 1, of(plan, own, seed)},
		"the last moved":  {[]string{of(plan), of(plan, seed)}, of(moved), 1, of(moved, seed)},
		"the last edited": {[]string{of(plan), of(plan, seed)}, of(says("Garden plan 2")), 1, of(says("Garden plan 2"), seed)},
		"the first card":  {[]string{"{}", of(seed)}, of(own), 1, of(own, seed)},
		"an edge":         {[]string{of(plan, seed), of(plan, seed, edge)}, of(plan, seed, own), 1, of(plan, seed, own, edge)},
		"a removal":       {[]string{of(plan, compost), of(compost)}, of(plan, compost, own), 1, of(compost, own)},
		"a move":          {[]string{of(plan), of(moved)}, of(says("Plan")), 1, of(canvasCard("p", "Plan", 40))},
		"two moves":       {[]string{of(plan), of(moved), of(dragged)}, of(plan, own), 2, of(dragged, own)},
		"a line of a card": {
			[]string{of(plan), of(says("Garden plan\nsow <beans>"))}, of(says("Title\nGarden plan")), 1, of(says("Title\nGarden plan\nsow <beans>")),
		},
		"a card and its editing":  {[]string{of(compost), of(compost, plan), of(compost, moved)}, of(compost, own), 2, of(compost, own, moved)},
		"what a later write left": {[]string{of(plan), of(plan, seed, compost), of(plan, seed)}, of(plan, own), 1, of(plan, own, seed, compost)},

		"only saved":           {versions: []string{of(plan), of(plan, seed)}, save: of(seed, plan)},
		"another card added":   {versions: []string{of(plan), of(plan, seed)}, save: of(plan, seed, own)},
		"the card rewritten":   {versions: []string{of(plan), of(plan, seed)}, save: of(plan, canvasCard("s", "Buy tubers", 5))},
		"cut and pasted":       {versions: []string{of(plan), of(plan, seed)}, save: of(plan, canvasCard("n", "Order seed potatoes", 5))},
		"moved further":        {versions: []string{of(plan), of(moved)}, save: of(dragged)},
		"a moved card deleted": {versions: []string{of(plan, own), of(moved, own)}, save: of(own)},
		"a write undone":       {versions: []string{of(plan), of(plan, seed), of(plan)}, save: of(plan, own)},
		"a line reworded":      {versions: []string{of(plan), of(says("Garden plan\nsow the beans in May"))}, save: of(says("Garden plan\nsow the beans in late May"))},
		"a write of layout":    {versions: []string{of(plan), reformatted(of(plan))}, save: of(plan, own)},
		"a default left out":   {versions: []string{of(plan, seed, edge), of(plan, seed, `{"toEnd":"arrow",`+edge[1:])}, save: of(plan, seed, edge)},
	} {
		t.Run(name, func(t *testing.T) {
			layouts := map[string]func(string) string{"same.canvas": strings.Clone, "long.canvas": reformatted, "short.canvas": onOneLine}
			files := map[string]string{}
			for path := range layouts {
				files[path] = c.versions[0]
			}
			v := newVault(t, files, unwatched)
			for path, layout := range layouts {
				for _, version := range c.versions[1:] {
					v.do(ann, canvasWrite(path, version))
				}
				v.write(path, layout(c.save))
				v.sync()
				lost := slices.DeleteFunc(v.overwritten(owner), func(p Problem) bool { return p.Path != path })
				if len(lost) != c.lost {
					t.Fatalf("%s: %d listed, want %d", path, len(lost), c.lost)
				}
				for _, p := range lost {
					v.do(ann, Reapply{Revision: p.Revision})
					if again := v.do(ann, Reapply{Revision: p.Revision}); again.Action != "unchanged" {
						t.Errorf("%s: the second time was %s", path, again.Action)
					}
				}
				if got := v.read(path); c.lost > 0 && (reformatted(got) != reformatted(c.want) || path == "same.canvas" && got != c.want) {
					t.Errorf("%s is %s, want %s", path, got, c.want)
				}
				v.wantLost(owner)
			}
		})
	}
}

func TestReapplyNeverBreaksACanvas(t *testing.T) {
	of := canvasWith
	for name, c := range map[string]struct{ old, written, save string }{
		"an edge to a deleted card": {of(planCard, seedCard), of(planCard, seedCard, seedEdge), of(planCard)},
		"a card with a new edge":    {of(planCard, seedCard), of(planCard), of(planCard, seedCard, seedEdge)},
		"a card moved by both":      {of(planCard), of(canvasCard("p", "Garden plan", 1)), of(canvasCard("p", "Garden plan", 2))},
		"a save that is not JSON":   {of(planCard), of(planCard, seedCard), "oops\n" + of(planCard)},
		"cards without ids":         {of(), of(`{"text":"one"}`), of(`{"text":"two"}`)},
		"a write that is not JSON":  {of(planCard), of(planCard) + "\noops", of(ownCard, planCard)},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.canvas": c.old}, unwatched)
			revision := v.do(ann, canvasWrite("a.canvas", c.written)).Revision
			v.write("a.canvas", c.save)
			if v.refuse(CodeMergeConflict, ann, Reapply{Revision: revision}); v.read("a.canvas") != c.save {
				t.Errorf("it left %s", v.read("a.canvas"))
			}
		})
	}
}
