package bases

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Base is a parsed base. It never changes, so runs may share it.
type Base struct {
	Views []*View // at least one

	filter    *filter
	formulas  map[string]*formula
	summaries map[string]*expression
	labels    map[string]string // by a column's id

	// What Refs and Rewrite look through.
	root        *yaml.Node
	expressions []*expression
	columns     []*column
	texts       []scalar
}

// View is one way to show a base's files.
type View struct {
	Name string
	Type string // "table", "cards", "list", or any other

	filter     *filter
	order      []*column
	sort       []sortKey
	group      *sortKey
	groupOrder []value // nil shows every group
	limit      int     // 0 is none
	summaries  []summary
	image      *column // the cover of a card
}

// Image returns the property that gives each card its cover, or "".
func (v *View) Image() string {
	if v.image == nil {
		return ""
	}
	return v.image.source.Value
}

// A filter is a statement, or else "and", "or" or "not" of its parts.
type filter struct {
	statement *expression
	op        string
	parts     []*filter
}

type formula struct {
	*expression
	name string
}

// A column is a property as a view names it: "rating", "note.rating", "file.name" or "formula.age".
type column struct {
	expression
	kind, key string
}

func (c *column) id() string { return c.kind + "." + c.key }

type sortKey struct {
	*column
	descending bool
}

type summary struct {
	*column
	name scalar
}

// Parse reads a base. Its error is an [*Error]. Keys that it does not know are
// left to the plugins that wrote them.
func Parse(text string) (*Base, error) {
	b, bad := parse(text)
	if bad != nil {
		return nil, bad
	}
	return b, nil
}

func parse(text string) (_ *Base, bad *Error) {
	defer catch(&bad)
	r := &reader{text: text, Base: &Base{formulas: map[string]*formula{}, summaries: map[string]*expression{}, labels: map[string]string{}}}
	r.root = decode(text)
	for key, n := range r.fields(r.root, "a base") {
		switch key.Value {
		case "filters":
			r.filter = r.readFilter(n, 0)
		case "formulas":
			for name, n := range r.fields(n, "formulas") {
				r.formulas[name.Value] = &formula{r.expression(n, false), name.Value}
			}
		case "summaries":
			for name, n := range r.fields(n, "summaries") {
				r.summaries[name.Value] = r.expression(n, true)
			}
		case "properties", "display": // the second is the first releases' name
			r.readLabels(n)
		case "views":
			for _, n := range r.items(n, "views") {
				r.Views = append(r.Views, r.readView(n))
			}
		}
	}
	if len(r.Views) == 0 {
		r.Views = []*View{r.readView(&yaml.Node{})}
	}
	r.refuseCycles()
	return r.Base, nil
}

// TooLarge is the error for a base of over [MaxSize] bytes.
func TooLarge() *Error {
	return &Error{Reason: fmt.Sprintf("a base may be at most %d KiB; split it", MaxSize>>10)}
}

// decode returns the root of the YAML.
func decode(text string) *yaml.Node {
	if len(text) > MaxSize {
		panic(TooLarge())
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		bad := &Error{Reason: strings.TrimPrefix(err.Error(), "yaml: ")}
		if _, err := fmt.Sscanf(bad.Reason, "line %d:", &bad.Line); err == nil {
			_, bad.Reason, _ = strings.Cut(bad.Reason, ": ")
		}
		bad.Reason = "it is not YAML: " + bad.Reason + `; put a formula in quotes if it starts with a sign or holds ": "`
		panic(bad)
	}
	if len(document.Content) == 0 {
		return &yaml.Node{}
	}
	return document.Content[0]
}

// A reader turns YAML nodes into a Base. It fails by panicking with an *Error.
type reader struct {
	*Base
	text  string
	spent int // against maxNodes
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	panic(&Error{Line: n.Line, Column: n.Column, Reason: fmt.Sprintf(format, args...)})
}

// follow returns what an alias stands for, and any other node as it is.
func (r *reader) follow(n *yaml.Node) *yaml.Node {
	target := cmp.Or(n.Alias, n)
	if r.spent += 1 + len(target.Value)/8; r.spent > maxNodes {
		r.fail(n, "it has too many parts, once its aliases are followed; split it")
	}
	return target
}

func isNull(n *yaml.Node) bool { return n.Kind == 0 || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func (r *reader) fields(n *yaml.Node, what string) iter.Seq2[*yaml.Node, *yaml.Node] {
	if n.Kind != yaml.MappingNode && !isNull(n) {
		r.fail(n, `%s must be a set of "key: value" lines`, what)
	}
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[string]bool{}
		for pair := range slices.Chunk(n.Content, 2) {
			key := r.follow(pair[0])
			if seen[key.Value] {
				r.fail(key, "the key %q is repeated; keep one", key.Value)
			}
			seen[key.Value] = true
			if !yield(key, r.follow(pair[1])) {
				return
			}
		}
	}
}

func (r *reader) items(n *yaml.Node, what string) (items []*yaml.Node) {
	if n.Kind != yaml.SequenceNode && !isNull(n) {
		r.fail(n, `%s must be a list, with "- " before each item`, what)
	}
	for _, item := range n.Content {
		items = append(items, r.follow(item))
	}
	return items
}

func (r *reader) scalar(n *yaml.Node, what string) scalar {
	if n.Kind != yaml.ScalarNode {
		r.fail(n, "%s must be text; put it in quotes", what)
	}
	return scalar{n, r.text}
}

func (r *reader) expression(n *yaml.Node, isSummary bool) *expression {
	source := r.scalar(n, "a formula")
	if strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!") || n.Tag == "" || source.isPlain() && r.hasBareTag(source) {
		r.fail(n, `YAML takes a leading "!" for its own; put the whole formula in quotes`)
	}
	x := parseExpression(source, isSummary)
	r.expressions = append(r.expressions, x)
	return x
}

// hasBareTag finds the "!" of "! done", which YAML drops without a trace in the node.
func (r *reader) hasBareTag(s scalar) bool {
	return strings.Contains(r.text, "! "+s.Value) && strings.HasSuffix(r.text[:s.start()], "! ")
}

func (r *reader) readFilter(n *yaml.Node, depth int) *filter {
	all := &filter{op: "and"}
	switch {
	case depth > maxDepth:
		r.fail(n, "filters nest more than %d deep; flatten them", maxDepth)
	case n.Kind == yaml.ScalarNode:
		if x := r.expression(n, false); strings.TrimSpace(n.Value) != "" {
			return &filter{statement: x}
		}
	case n.Kind == yaml.SequenceNode:
		for _, item := range r.items(n, "a filter") {
			all.parts = append(all.parts, r.readFilter(item, depth+1))
		}
	default:
		for key, parts := range r.fields(n, "a filter") {
			if !slices.Contains([]string{"and", "or", "not"}, key.Value) {
				r.fail(key, `a filter is a statement, or "and", "or" or "not" with a list, and not %q; put a statement that holds ": " in quotes`, key.Value)
			}
			group := r.readFilter(parts, depth+1)
			if parts.Kind != yaml.SequenceNode && !isNull(parts) {
				group = &filter{parts: []*filter{group}}
			}
			group.op = key.Value
			all.parts = append(all.parts, group)
		}
	}
	return all
}

func (r *reader) readLabels(n *yaml.Node) {
	for key, settings := range r.fields(n, "properties") {
		id := r.column(key).id()
		if settings.Kind == yaml.ScalarNode && !isNull(settings) {
			r.labels[id] = settings.Value
			continue
		}
		for setting, label := range r.fields(settings, "a property's settings") {
			if setting.Value == "displayName" {
				r.labels[id] = label.Value
			}
		}
	}
}

func (r *reader) column(n *yaml.Node) *column {
	c := newColumn(r.scalar(n, "a property's name"))
	r.columns = append(r.columns, c)
	return c
}

func newColumn(name scalar) *column {
	c := &column{kind: "note", key: name.Value}
	if kind, key, ok := strings.Cut(name.Value, "."); ok && (kind == "note" || kind == "file" || kind == "formula") {
		c.kind, c.key = kind, key
	}
	c.source, c.root = name, &node{op: opProperty, name: c.key}
	switch c.kind {
	case "formula":
		c.root.op = opFormula
	case "file":
		c.root.op, c.root.args = opField, []*node{{op: opFile}}
	}
	return c
}

func (r *reader) readView(n *yaml.Node) *View {
	v := &View{}
	for key, n := range r.fields(n, "a view") {
		if isNull(n) {
			continue
		}
		switch key.Value {
		case "name":
			v.Name = r.scalar(n, "a view's name").Value
		case "type":
			v.Type = r.scalar(n, "a view's type").Value
		case "filters":
			v.filter = r.readFilter(n, 0)
		case "order":
			for _, item := range r.items(n, "order") {
				v.order = append(v.order, r.column(item))
			}
		case "sort":
			for _, item := range r.items(n, "sort") {
				v.sort = append(v.sort, r.readSortKey(item))
			}
		case "groupBy":
			v.group = new(r.readSortKey(n))
		case "groupOrder":
			v.groupOrder = []value{}
			for _, item := range r.items(n, "groupOrder") {
				v.groupOrder = append(v.groupOrder, r.readGroup(item))
			}
		case "limit":
			var err error
			if v.limit, err = strconv.Atoi(n.Value); err != nil || v.limit < 0 {
				r.fail(n, "limit must be a whole number, such as 10")
			}
		case "summaries":
			for property, name := range r.fields(n, "a view's summaries") {
				v.summaries = append(v.summaries, summary{r.column(property), r.scalar(name, "a summary's name")})
			}
		case "columnSize":
			for property := range r.fields(n, "columnSize") {
				r.column(property)
			}
		case "image":
			if n.Value != "" {
				v.image = r.column(n)
			}
		default:
			if strings.HasPrefix(n.Value, "note.") { // such as a map's coordinates
				r.column(n)
			}
		}
	}
	v.Type = cmp.Or(v.Type, "table")
	v.Name = cmp.Or(v.Name, title(v.Type))
	if len(v.order) == 0 {
		v.order = []*column{newColumn(scalar{Node: &yaml.Node{Value: "file.name"}})}
	}
	return v
}

func (r *reader) readSortKey(n *yaml.Node) (key sortKey) {
	if n.Kind == yaml.ScalarNode {
		return sortKey{column: r.column(n)}
	}
	for name, n := range r.fields(n, "a sort or a grouping") {
		switch name.Value {
		case "property", "column": // the second is the first releases' name
			key.column = r.column(n)
		case "direction":
			if key.descending = strings.EqualFold(n.Value, "DESC"); !key.descending && !strings.EqualFold(n.Value, "ASC") {
				r.fail(n, "direction must be ASC or DESC")
			}
		}
	}
	if key.column == nil {
		r.fail(n, `a sort or a grouping needs "property: NAME"`)
	}
	return key
}

// readGroup reads one of groupOrder's values. Text equals the number or date that it spells.
func (r *reader) readGroup(n *yaml.Node) value {
	switch {
	case isNull(n):
		return nil
	case n.Tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case n.Kind == yaml.SequenceNode:
		var group list
		for _, item := range r.items(n, "a group") {
			group = append(group, r.readGroup(r.scalar(item, "a group's item").Node))
		}
		return group
	}
	r.texts = append(r.texts, r.scalar(n, "a group"))
	return n.Value
}
