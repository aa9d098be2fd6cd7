package merge

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A canvas is a JSON Canvas without its layout, its order of keys or its order of
// nodes, all of which an editor changes unasked.
type canvas struct {
	items map[itemID]item
	says  map[string]int // how many items have each [item.content]
}

// An itemID names a node or an edge. The zero one stands for the canvas itself, whose
// fields are the keys beside "nodes" and "edges".
type itemID struct{ list, id string }

// An item is the fields of a node or an edge. A string is kept as its text, and any
// other value as JSON. A field that has its default is left out.
type item map[string]string

func isItemList(key string) bool { return key == "nodes" || key == "edges" }

// isTyped reports whether a field is text that a person types and rewords.
func isTyped(field string) bool { return field == "text" || field == "label" }

// NewCanvas reads the raw bytes of a canvas, to be compared by its nodes and edges.
// One that is not JSON, or whose items lack ids of their own, is compared by line.
func NewCanvas(file string) *Text {
	t := NewText(file)
	t.canvas = readCanvas(jsonOf(file))
	return t
}

// jsonOf returns a canvas's text. An empty file is an empty canvas.
func jsonOf(file string) string {
	text, _ := unwrap(file, layout{})
	if strings.TrimSpace(text) == "" {
		return "{}"
	}
	return asUTF8(text)
}

// readCanvas returns nil for a text that is no canvas.
func readCanvas(text string) *canvas {
	var top map[string]any
	if json.Unmarshal([]byte(text), &top) != nil || top == nil {
		return nil
	}
	c := &canvas{items: map[itemID]item{}, says: map[string]int{}}
	for _, list := range [...]string{"nodes", "edges"} {
		members, isList := top[list].([]any)
		if !isList && top[list] != nil {
			return nil
		}
		delete(top, list)
		for _, member := range members {
			fields, _ := member.(map[string]any)
			id, _ := fields["id"].(string)
			key := itemID{list, id}
			if id == "" || c.items[key] != nil {
				return nil
			}
			c.items[key] = itemOf(fields)
			c.says[c.items[key].content()]++
		}
	}
	c.items[itemID{}] = itemOf(top)
	return c
}

func itemOf(fields map[string]any) item {
	it := item{}
	for key, value := range fields {
		text, isString := value.(string)
		if !isString && value != nil {
			data, _ := json.Marshal(value) // it came from JSON
			text = string(data)
		}
		isDefault := text == "" || key == "fromEnd" && text == "none" || key == "toEnd" && text == "arrow"
		if !isDefault {
			it[key] = text
		}
	}
	// A card is dragged or resized as a whole, so each pair is one field.
	for _, pair := range [...][2]string{{"x", "y"}, {"width", "height"}} {
		it[pair[0]] += "," + it[pair[1]]
		delete(it, pair[1])
	}
	return it
}

// content is what an item shows or joins, by which it is known under another id, as
// after cutting and pasting. It is "" for a blank card.
func (it item) content() string {
	shown := [...]string{it["text"], it["label"], it["file"], it["subpath"], it["url"], it["fromNode"], it["toNode"]}
	if shown == [len(shown)]string{} {
		return ""
	}
	return fmt.Sprintf("%q", shown)
}

// dangles reports whether the canvas has this edge, and lacks a node at one of its ends.
func (c *canvas) dangles(id itemID) bool {
	edge := c.items[id]
	return id.list == "edges" && edge != nil &&
		(c.items[itemID{"nodes", edge["fromNode"]}] == nil || c.items[itemID{"nodes", edge["toNode"]}] == nil)
}
