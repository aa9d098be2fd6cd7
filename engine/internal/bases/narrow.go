package bases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
)

// A set is files in the order of their docs.
type set []*catalog.Entry

func byDoc(a, b *catalog.Entry) int { return cmp.Compare(a.Doc, b.Doc) }

func newSet(entries []*catalog.Entry) set {
	slices.SortFunc(entries, byDoc)
	return slices.Compact(entries)
}

func (s set) and(other set) set {
	return slices.DeleteFunc(s, func(e *catalog.Entry) bool {
		for len(other) > 0 && other[0].Doc < e.Doc {
			other = other[1:]
		}
		return len(other) == 0 || other[0] != e
	})
}

// candidates returns a set that holds every file that passes a filter. It reports
// false if the filter rules out none before they are looked at.
func (r *run) candidates(f *filter) (found set, narrowed bool) {
	switch {
	case f == nil || f.op == "not" || f.statement == nil && len(f.parts) == 0:
		return nil, false
	case f.statement != nil:
		return r.candidatesOf(f.statement, f.statement.root)
	case f.op == "or":
		for _, part := range f.parts {
			more, ok := r.candidates(part)
			if !ok {
				return nil, false
			}
			found = append(found, more...)
		}
		return newSet(found), true
	}
	for _, part := range f.parts {
		more, ok := r.candidates(part)
		found, narrowed = both(found, narrowed, more, ok)
	}
	return found, narrowed
}

func both(a set, aNarrows bool, b set, bNarrows bool) (set, bool) {
	switch {
	case aNarrows && bNarrows:
		return a.and(b), true
	case aNarrows:
		return a, true
	}
	return b, bNarrows
}

// candidatesOf works a statement out once, for a stand-in of whose contents the
// answer to every question is no: it has no such property, tag or link. For each
// no, the index gives the files whose answer may be yes. Every other file takes
// the stand-in's way through the statement, so if that fails, they all do.
//
// This sees through formulas, if() and loops without knowing anything about them.
func (r *run) candidatesOf(x *expression, n *node) (set, bool) {
	if n.op == opBinary && n.name == "&&" {
		a, aNarrows := r.candidatesOf(x, n.args[0])
		b, bNarrows := r.candidatesOf(x, n.args[1])
		return both(a, aNarrows, b, bNarrows)
	}
	p, statement := &probe{run: r, asked: map[question]questionSet{}}, &expression{n, x.source}
	r.probe = p
	defer func() { r.probe = nil }()
	if !p.fails(statement) {
		return nil, false
	}
	return p.sift(statement), true
}

type probe struct {
	*run
	standIn    *file
	asked      map[question]questionSet
	exceptions []exception

	guesses *guesses // set once the exceptions are known; see sift.go
	inDoubt bool     // the node that is being answered has asked a question that may be yes
}

type question struct{ kind, subject, text string }

// unanswerable ends a probe that asks what the index cannot tell.
type unanswerable bool

// fails reports whether a statement is known to be false for a new stand-in.
func (p *probe) fails(x *expression) bool {
	defer catch(new(unanswerable))
	p.standIn, p.inDoubt = &file{}, false
	out := p.evaluate(x, p.standIn)
	return out.err == "" && !isTruthy(out.value)
}

// except adds the files for which the answer to q may be yes.
func (p *probe) except(q question, files func() []*catalog.Entry) {
	bit, asked := p.asked[q]
	if p.guesses != nil {
		p.inDoubt = p.inDoubt || !asked || p.guesses.maybe&bit != 0
		return
	}
	if asked {
		return
	}
	bit = 1 << (len(p.asked) % 64)
	p.asked[q] = bit
	p.checkLimits()
	for _, e := range files() {
		p.exceptions = append(p.exceptions, exception{doc: e.Doc, maybe: bit, entry: e})
	}
	if len(p.asked) > 2000 || len(p.exceptions) > 1<<20 {
		panic(unanswerable(true)) // a scan is cheaper
	}
}

// answer gives the value of a node that asks about the stand-in.
func (p *probe) answer(n *node) (v value, answered bool) {
	switch {
	case n.op == opCall && n.name == "random":
		panic(unanswerable(true))
	case p.row != p.standIn:
		return nil, false
	case n.op == opFile:
		panic(unanswerable(true))
	case isOwnProperty(n):
		if p.exceptProperty(n.name, ""); p.inDoubt {
			panic(unanswerable(true)) // it could be any value
		}
		return nil, true
	case !p.asksYesOrNo(n):
		return nil, false
	case p.inDoubt:
		p.inDoubt = false
		return p.guesses.next(), true
	}
	return false, true
}

// asksYesOrNo reports whether a node is false for all but the exceptions that it has just added.
func (p *probe) asksYesOrNo(n *node) bool {
	switch {
	case n.op == opBinary && n.name == "==":
		return p.isNotEqual(n.args[0], n.args[1]) || p.isNotEqual(n.args[1], n.args[0])
	case isContains(n):
		return p.doesNotContain(unlisted(n.args[0]), n.args[1:])
	case n.op == opMethod && n.args[0].op == opFile:
		return p.isNotTrueOfFile(n.name, n.args[1:])
	case n.op == opMethod && n.name == "hasLink" && n.args[1].op == opFile:
		from, ok := p.eval(n.args[0]).(*file)
		if ok {
			p.exceptLinkedFrom(from)
		}
		return ok
	}
	return false
}

func isOwnProperty(n *node) bool { return n.op == opProperty && len(n.args) == 0 }

func (p *probe) isNotEqual(property, other *node) bool {
	if !isOwnProperty(property) {
		return false
	}
	wanted := p.eval(other)
	if namesFile(wanted) {
		p.exceptLinking(asLink(wanted))
		return true
	}
	// Only the same text equals text that spells nothing else.
	text, ok := wanted.(string)
	if !ok || text == "" || strings.ContainsAny(text[:1], "0123456789+-. \t") || p.types[name.Fold(property.name)] == "tags" {
		return false
	}
	p.exceptProperty(property.name, text)
	return true
}

func (p *probe) doesNotContain(owner *node, args []*node) bool {
	ofFile := owner.op == opField && owner.args[0].op == opFile
	if !isOwnProperty(owner) && (!ofFile || owner.name != "links" && owner.name != "tags") {
		return false
	}
	wanted := p.flat(p.evalAll(args))
	if ofFile && owner.name == "tags" && len(wanted) > 0 && len(only[string](wanted)) == len(wanted) {
		return p.isNotTrueOfFile("hasTag", args)
	}
	if len(wanted) == 0 || slices.ContainsFunc(wanted, func(v value) bool { return !namesFile(v) }) {
		return false
	}
	for _, v := range wanted {
		p.exceptLinking(asLink(v))
	}
	return true
}

func (p *probe) isNotTrueOfFile(method string, args []*node) bool {
	switch values := p.evalAll(args); method {
	case "hasLink":
		p.exceptLinking(asLink(values[0]))
	case "hasProperty":
		p.exceptProperty(toString(values[0]), "")
	case "hasTag":
		for _, t := range texts(p.flat(values)) {
			p.exceptWhere(method, t, (*file).hasTag)
		}
	case "inFolder":
		p.exceptWhere(method, toString(values[0]), (*file).inFolder)
	default:
		return false
	}
	return true
}

// exceptWhere asks the catalog, which is in memory.
func (p *probe) exceptWhere(method, argument string, holds func(*file, string) bool) {
	p.except(question{kind: method, subject: argument}, func() (found []*catalog.Entry) {
		var f file
		for f.Entry = range p.vault.Files() {
			if holds(&f, argument) {
				found = append(found, f.Entry)
			}
		}
		return found
	})
}

func (p *probe) exceptProperty(key, text string) {
	p.except(question{"property", key, text}, func() []*catalog.Entry {
		found, err := p.vault.WithProperty(key, text)
		p.stopIf(err)
		return found
	})
}

func (p *probe) exceptLinking(l *link) {
	to := p.resolve(l)
	if to == nil {
		p.except(question{kind: "link", subject: l.Target}, func() []*catalog.Entry { return p.linking(l.linkKey()) })
		return
	}
	p.except(question{kind: "link to", subject: to.Path}, func() []*catalog.Entry {
		return append(p.linking(p.keysOf(to)...), to.Entry) // a link within a note is not indexed
	})
}

func (p *probe) exceptLinkedFrom(from *file) {
	p.except(question{kind: "link from", subject: from.Path}, func() (found []*catalog.Entry) {
		for _, l := range p.linksOf(from) {
			if to := p.resolve(l.(*link)); to != nil {
				found = append(found, to.Entry)
			}
		}
		return found
	})
}

// linking returns the files that have a link with one of these keys.
func (r *run) linking(keys ...string) set {
	var sources []*catalog.Entry
	for _, key := range keys {
		found, err := r.vault.Linking(key)
		r.stopIf(err)
		sources = append(sources, found...)
	}
	return newSet(sources)
}
