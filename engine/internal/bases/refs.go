package bases

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// RefKind is what a [Ref] names.
type RefKind uint8

// The kinds of Ref.
const (
	RefLink     RefKind = iota // a link's target: link("Books"), file("a/b.md"), hasLink("Books"), "[[Books]]"
	RefAnchor                  // what follows "#" in such a link
	RefPath                    // file.path == "a/b.md"
	RefName                    // file.name == "b", or file.basename
	RefFolder                  // file.inFolder("a"), file.folder == "a"
	RefTag                     // file.hasTag("a"), tags.contains("a"), tags == ["a"]; without any "#"
	RefProperty                // a note's property, in a formula or in a view
	RefPathPart                // file.path.contains("a"), which may mean any number of files and folders
)

// Ref is a place where a base names something in the vault.
type Ref struct {
	Kind       RefKind
	Name       string // free of quotes and escapes
	Target     string // of an anchor's link
	Start, End int    // the bytes of the base's text that spell Name

	in       scalar
	from, to int                      // the bytes of in's value that a new name replaces
	spell    func(name string) string // what replaces them
}

// Refs returns what the base names, in the order of its text.
func (b *Base) Refs() []Ref {
	found := refFinder{offsets: map[*yaml.Node][]int{}}
	for _, x := range b.expressions {
		found.in = x.source
		x.root.walk(found.inNode)
	}
	for _, c := range b.columns {
		if found.in = c.source; c.kind == "note" {
			found.inColumn(c)
		}
	}
	for _, text := range b.texts {
		if found.in = text; isWikilink(text.Value) {
			found.inLink(text.Value, func(ref Ref, from, to int) {
				found.add(ref, from, to, func(name string) string { return name })
			})
		}
	}
	// A YAML alias shows one place several times.
	slices.SortStableFunc(found.refs, func(a, b Ref) int { return cmp.Compare(a.Start, b.Start) })
	return slices.CompactFunc(found.refs, func(a, b Ref) bool { return a.Start == b.Start })
}

type refFinder struct {
	in      scalar
	offsets map[*yaml.Node][]int
	refs    []Ref
}

// add records a name that is spelled at from:to of the scalar's value.
func (f *refFinder) add(ref Ref, from, to int, spell func(string) string) {
	if ref.Name == "" {
		return
	}
	if f.offsets[f.in.Node] == nil {
		f.offsets[f.in.Node] = f.in.offsets()
	}
	offsets := f.offsets[f.in.Node]
	ref.Start, ref.End, ref.in, ref.from, ref.to, ref.spell = offsets[from], offsets[to], f.in, from, to, spell
	f.refs = append(f.refs, ref)
}

func (f *refFinder) inColumn(c *column) {
	end := len(c.source.Value)
	f.add(Ref{Kind: RefProperty, Name: c.key}, end-len(c.key), end, func(name string) string {
		if kind, _, dotted := strings.Cut(name, "."); end == len(c.key) && dotted && isReserved(kind) {
			return "note." + name
		}
		return name
	})
}

func (f *refFinder) inNode(n *node) {
	switch {
	case n.op == opLiteral && n.end > 0:
		if text, _ := n.value.(string); isWikilink(text) {
			f.inText(RefLink, n)
		}
	case n.op == opProperty, n.op == opField && isField(n.args[0], "properties"):
		f.inProperty(n)
	case n.op == opCall && len(n.args) > 0 && (n.name == "link" || n.name == "file" || n.name == "image"):
		f.inText(RefLink, n.args[0])
	case n.op == opMethod && isTags(n.args[0]) && (n.name == "filter" || n.name == "map") && len(n.args) > 1:
		f.inTagLoop(n.args[1])
	case n.op == opMethod:
		if kind, ok := argumentKind(n); ok {
			for _, arg := range n.args[1:] {
				f.inText(kind, arg)
			}
		}
	case isEquality(n):
		for side, operand := range n.args {
			if isTags(operand) || operand.op == opIndex && isTags(operand.args[0]) {
				f.inTags(n.args[1-side])
			}
			if kind, ok := fileFieldKinds[operand.name]; ok && operand.op == opField && isFile(operand.args[0]) {
				f.inText(kind, n.args[1-side])
			}
		}
	}
}

var (
	fileFieldKinds = map[string]RefKind{"path": RefPath, "name": RefName, "basename": RefName, "folder": RefFolder}
	methodKinds    = map[string]RefKind{"hasLink": RefLink, "linksTo": RefLink, "inFolder": RefFolder, "hasTag": RefTag, "hasProperty": RefProperty}
)

// argumentKind says what a method's arguments name.
func argumentKind(n *node) (RefKind, bool) {
	owner := unlisted(n.args[0])
	if isContains(n) && isTags(owner) {
		return RefTag, true
	}
	if (isField(owner, "folder") || isField(owner, "path")) && isFile(owner.args[0]) {
		if n.name == "startsWith" {
			return RefFolder, true
		}
		return RefPathPart, isContains(n) || n.name == "endsWith"
	}
	kind, ok := methodKinds[n.name]
	return kind, ok
}

func isContains(n *node) bool {
	return n.op == opMethod && (n.name == "contains" || n.name == "containsAny" || n.name == "containsAll")
}

// unlisted returns the x of list(x), and any other node as it is.
func unlisted(n *node) *node {
	if n.op == opCall && n.name == "list" && len(n.args) == 1 {
		return n.args[0]
	}
	return n
}

func isField(n *node, name string) bool { return n.op == opField && n.name == name }

func isFile(n *node) bool {
	return n.op == opFile || isField(n, "file") || n.op == opMethod && n.name == "asFile" || n.op == opCall && n.name == "file"
}

// inText records what n names, if it is quoted text.
func (f *refFinder) inText(kind RefKind, n *node) {
	text, ok := n.value.(string)
	if !ok {
		return
	}
	quote := f.in.Value[n.start]
	_, offsets, _ := unquote(f.in.Value[n.start:])
	add := func(ref Ref, from, to int) {
		f.add(ref, n.start+offsets[from], n.start+offsets[to], func(name string) string { return escape(name, quote) })
	}
	inner := text
	switch kind {
	case RefLink:
		f.inLink(text, add)
		return
	case RefTag:
		inner = strings.TrimPrefix(text, "#")
	case RefFolder:
		inner = strings.Trim(text, "/")
	}
	from := strings.Index(text, inner)
	add(Ref{Kind: kind, Name: inner}, from, from+len(inner))
}

func (f *refFinder) inLink(text string, add func(ref Ref, from, to int)) {
	l := parseLink(text, nil)
	if l.isURL {
		return
	}
	opening := 0
	if isWikilink(text) {
		opening = strings.Index(text, "[[") + 2
	}
	from := opening + strings.Index(text[opening:], l.Target)
	add(Ref{Kind: RefLink, Name: l.Target}, from, from+len(l.Target))
	if l.Anchor != "" {
		from = strings.Index(text, "#"+l.Anchor) + 1
		add(Ref{Kind: RefAnchor, Name: l.Anchor, Target: l.Target}, from, from+len(l.Anchor))
	}
}

// inProperty records a property's name. A new name that is no plain word goes in brackets.
func (f *refFinder) inProperty(n *node) {
	if n.key != nil {
		f.inText(RefProperty, n.key)
		return
	}
	from, before := n.nameAt, "note"
	if n.nameAt > n.start {
		from, before = strings.LastIndexByte(f.in.Value[:n.nameAt], '.'), ""
	}
	dot, ofThis := f.in.Value[from:n.nameAt], len(n.args) > 0 && n.args[0].op == opThis && !strings.Contains(f.in.Value[n.start:n.nameAt], "note")
	f.add(Ref{Kind: RefProperty, Name: n.name}, n.nameAt, n.nameAt+len(n.name), func(name string) string {
		switch {
		case name != "" && wordLength(name) == len(name) && !isDigit(name[0]) && !isReserved(name):
			return dot + name
		case ofThis && isReserved(name):
			return ".note." + name
		}
		return before + `["` + escape(name, '"') + `"]`
	})
	f.refs[len(f.refs)-1].from = from
}

func isReserved(word string) bool {
	return slices.Contains([]string{"true", "false", "null", "file", "this", "note", "formula", "value", "values", "index", "acc"}, word)
}
