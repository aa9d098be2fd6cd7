package bases

// This file finds the texts that a base compares with tags.

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

func isEquality(n *node) bool { return n.op == opBinary && (n.name == "==" || n.name == "!=") }

func isTags(n *node) bool {
	n = unlisted(n)
	return n.name == "tags" && (n.op == opProperty || n.op == opField)
}

// inTags records a text, or each of a list of texts, as a tag.
func (f *refFinder) inTags(n *node) {
	f.inText(RefTag, n)
	if n.op == opList {
		for _, item := range n.args {
			f.inText(RefTag, item)
		}
	}
}

// inTagLoop records what "value" is compared with in the body of a loop over tags. It stays
// out of methods, where "value" may be that of another loop.
func (f *refFinder) inTagLoop(n *node) {
	if n.op == opMethod {
		return
	}
	for side, operand := range n.args {
		if isEquality(n) && operand.op == opVariable && operand.name == "value" {
			f.inTags(n.args[1-side])
		}
		f.inTagLoop(operand)
	}
}

// PossibleTags returns the texts and patterns that are used with tags but are no [Ref], as in
// tags.join(",").contains("a"). They may mean a tag, a part of one, or something else.
func (b *Base) PossibleTags() (texts []string) {
	s := tagSearch{base: b, formulas: map[string]bool{}, refs: map[*yaml.Node][]int{}}
	for _, ref := range b.Refs() {
		s.refs[ref.in.Node] = append(s.refs[ref.in.Node], ref.from)
	}
	for _, x := range b.expressions {
		texts = s.appendTexts(texts, x.source, x.root, false)
	}
	if slices.ContainsFunc(b.columns, func(c *column) bool { return c.key == "tags" || c.kind == "formula" && s.formulaUsesTags(c.key) }) {
		for _, group := range b.texts {
			texts = append(texts, group.Value)
		}
	}
	return texts
}

type tagSearch struct {
	base     *Base
	formulas map[string]bool      // whether each uses tags, once that has been asked
	refs     map[*yaml.Node][]int // where the Refs start in each scalar
}

func (s tagSearch) appendTexts(texts []string, in scalar, n *node, withTags bool) []string {
	withTags = withTags || (n.op == opMethod || isEquality(n)) && s.usesTags(n)
	if withTags && n.op == opLiteral && n.end > 0 {
		if i, _ := slices.BinarySearch(s.refs[in.Node], n.start); i == len(s.refs[in.Node]) || s.refs[in.Node][i] >= n.end {
			texts = append(texts, in.Value[n.start:n.end])
		}
	}
	for _, arg := range n.args {
		texts = s.appendTexts(texts, in, arg, withTags)
	}
	return texts
}

func (s tagSearch) usesTags(n *node) bool {
	return isTags(n) || n.op == opFormula && s.formulaUsesTags(n.name) || slices.ContainsFunc(n.args, s.usesTags)
}

func (s tagSearch) formulaUsesTags(name string) bool {
	if _, asked := s.formulas[name]; !asked && s.base.formulas[name] != nil {
		s.formulas[name] = false // which ends a cycle
		s.formulas[name] = s.usesTags(s.base.formulas[name].root)
	}
	return s.formulas[name]
}
