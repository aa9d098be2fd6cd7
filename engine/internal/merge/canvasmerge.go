package merge

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// Canvas is [Merge] for a canvas. It merges node by node, edge by edge and field by
// field, and keeps our layout. Texts that are not canvases are merged by line. A
// result that would not be JSON, or would leave an edge without its node, is a
// conflict. With a conflict, the result is ours. A conflict in a node or an edge has
// the three values, and the line 1.
func Canvas(base, ours, theirs string) (string, []Conflict) {
	b, o, t := jsonOf(base), jsonOf(ours), jsonOf(theirs)
	whole := []Conflict{{1, b, o, t}}
	ourCanvas, theirCanvas := readCanvas(o), readCanvas(t)
	if readCanvas(b) == nil || ourCanvas == nil || theirCanvas == nil {
		merged, conflicts := Merge(base, ours, theirs)
		switch {
		case conflicts != nil:
			return ours, conflicts
		case merged != ours && !json.Valid([]byte(jsonOf(merged))):
			return ours, whole
		}
		return merged, nil
	}
	m := canvasMerger{}
	merged := m.members(b, o, t, m.topValue)
	if m.conflicts != nil || merged == o {
		return ours, m.conflicts
	}
	result := readCanvas(merged)
	if result == nil {
		return ours, whole
	}
	for id := range result.items {
		if result.dangles(id) && !ourCanvas.dangles(id) && !theirCanvas.dangles(id) {
			return ours, whole
		}
	}
	_, bom := note.CutBOM(ours)
	return note.AddBOM(merged, bom), nil
}

// A canvasMerger merges pieces of JSON text. A value that a side lacks is "".
type canvasMerger struct {
	conflicts []Conflict
}

// members merges three objects by key, or three lists by id. What only they have goes last.
func (m *canvasMerger) members(base, ours, theirs string, mergeValue func(key, base, ours, theirs string) string) string {
	b, o, t := readContainer(base), readContainer(ours), readContainer(theirs)
	var kept []string
	for _, our := range o.members {
		if value := mergeValue(our.key, b.values[our.key], our.value, t.values[our.key]); value != "" {
			kept = append(kept, our.lead+value)
		}
	}
	for _, their := range t.members {
		if o.values[their.key] != "" {
			continue
		}
		if value := mergeValue(their.key, b.values[their.key], "", their.value); value != "" {
			kept = append(kept, their.lead+value)
		}
	}
	if len(o.members) == 0 && len(kept) > 0 {
		o.closing = t.closing
	}
	return o.opening + strings.Join(kept, ",") + o.closing
}

func (m *canvasMerger) topValue(key, base, ours, theirs string) string {
	if !isItemList(key) {
		return m.whole(base, ours, theirs)
	}
	// A list that is left out, or null, is an empty one.
	if strings.HasPrefix(ours, "[") {
		return m.members(base, ours, theirs, m.item)
	}
	if merged := m.members(base, "[]", theirs, m.item); merged != "[]" {
		return merged
	}
	return ours
}

func (m *canvasMerger) item(_, base, ours, theirs string) string {
	switch {
	case ours == "" || theirs == "":
		return m.whole(base, ours, theirs)
	case base == "" || base == theirs: // if both added it, ours is theirs with later edits
		return ours
	}
	return m.members(base, ours, theirs, m.field)
}

func (m *canvasMerger) field(key, base, ours, theirs string) string {
	var b, o, t string
	if !isTyped(key) || json.Unmarshal([]byte(base), &b) != nil || json.Unmarshal([]byte(ours), &o) != nil || json.Unmarshal([]byte(theirs), &t) != nil {
		return m.whole(base, ours, theirs)
	}
	merged, conflicts := Merge(b, o, t)
	switch {
	case merged == o && conflicts == nil || NewTrace(NewText(b), NewText(t)).AddedTo(NewText(o)):
		return ours
	case conflicts != nil:
		return m.whole(base, ours, theirs)
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(merged) // any string can be encoded
	return strings.TrimSuffix(quoted.String(), "\n")
}

// whole merges a value that has no parts: only one side may have changed it.
func (m *canvasMerger) whole(base, ours, theirs string) string {
	switch {
	case sameJSON(base, theirs) || sameJSON(ours, theirs):
		return ours
	case sameJSON(base, ours):
		return theirs
	}
	m.conflicts = append(m.conflicts, Conflict{1, base, ours, theirs})
	return ours
}

func sameJSON(a, b string) bool {
	var x, y any
	return a == b || json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// A container is a JSON object or list, cut so that its members joined by commas,
// between its opening and its closing, are its text again.
type container struct {
	opening, closing string
	members          []member
	values           map[string]string // by key
}

type member struct {
	key   string // in a list, the item's id
	lead  string // the white space, and in an object the key, before the value
	value string
}

// readContainer cuts up valid JSON. Any other value than an object or a list has no members.
func readContainer(text string) container {
	c := container{values: map[string]string{}}
	decoder := json.NewDecoder(strings.NewReader(text))
	token, _ := decoder.Token()
	if _, opens := token.(json.Delim); !opens {
		return c
	}
	end := int(decoder.InputOffset())
	c.opening = text[:end]
	for decoder.More() {
		var key string
		if token == json.Delim('{') {
			name, _ := decoder.Token()
			key, _ = name.(string)
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		if token == json.Delim('[') {
			key = readContainer(string(raw)).id()
		}
		start := int(decoder.InputOffset()) - len(raw)
		lead := text[end:start]
		if len(c.members) > 0 {
			lead = strings.Replace(lead, ",", "", 1)
		}
		end = start + len(raw)
		c.members = append(c.members, member{key: key, lead: lead, value: text[start:end]})
		c.values[key] = text[start:end]
	}
	c.closing = text[end:]
	return c
}

func (c container) id() (id string) {
	_ = json.Unmarshal([]byte(c.values["id"]), &id) // readCanvas has seen that each item has one
	return id
}
