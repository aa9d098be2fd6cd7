package main

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// declare writes a package's exported API as one Go file without function bodies,
// in which every type from an internal package is declared in place.
//
// apidiff compares a type of another package only by its path and name. Given the
// real packages, it would miss a field removed behind an alias, and would report a
// type that had only moved behind one. In this file the two look the same.
func declare(pkg *types.Package, module string) string {
	d := &declarer{pkg: pkg, module: module, names: map[*types.Named]string{}, imports: map[string]string{}}
	var exported []types.Object
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			exported = append(exported, object)
		}
	}
	// Of several names for one type, its own goes first.
	for _, ownName := range []bool{true, false} {
		for _, object := range exported {
			if t := d.namedBy(object); t != nil && d.names[t] == "" && (t.Obj().Name() == object.Name()) == ownName {
				d.names[t], d.queue = object.Name(), append(d.queue, t)
			}
		}
	}
	for _, object := range exported {
		d.object(object)
	}
	for i := 0; i < len(d.queue); i++ { // it grows as types mention others
		d.namedType(d.queue[i])
	}
	d.seals()

	head := "package " + pkg.Name() + "\n\n"
	for _, path := range slices.Sorted(maps.Keys(d.imports)) {
		head += fmt.Sprintf("import %s %q\n", d.imports[path], path)
	}
	return head + d.out.String()
}

type declarer struct {
	pkg     *types.Package
	module  string
	names   map[*types.Named]string // of the types that the file declares
	queue   []*types.Named          // the same types, in order
	imports map[string]string       // names, by path
	out     strings.Builder
}

func (d *declarer) line(format string, args ...any) { fmt.Fprintf(&d.out, format+"\n", args...) }

func (d *declarer) inModule(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path()+"/", d.module+"/")
}

// namedBy returns the module's type that an object declares or is an alias of.
func (d *declarer) namedBy(object types.Object) *types.Named {
	_, isType := object.(*types.TypeName)
	t, isNamed := types.Unalias(object.Type()).(*types.Named)
	if !isType || !isNamed || !d.inModule(t.Obj().Pkg()) {
		return nil
	}
	// type List[T any] = core.List[T] is another name for core.List; core.List[int] is not.
	for i := range t.TypeArgs().Len() {
		if param, ok := t.TypeArgs().At(i).(*types.TypeParam); !ok || param.Index() != i {
			return nil
		}
	}
	return t.Origin()
}

func (d *declarer) object(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		value, kind := object.Val().ExactString(), " "+d.text(object.Type())
		if object.Val().Kind() == constant.Float {
			value = "1.0 * " + value // a fraction, not a division of integers
		}
		if strings.HasPrefix(kind, " untyped") {
			kind = ""
		}
		d.line("const %s%s = %s", object.Name(), kind, value)
	case *types.Var:
		d.line("var %s %s", object.Name(), d.text(object.Type()))
	case *types.Func:
		d.line("func %s%s", object.Name(), d.signature(object))
	case *types.TypeName:
		if alias, ok := object.Type().(*types.Alias); ok && d.names[d.namedBy(object)] != object.Name() {
			d.line("type %s%s = %s", object.Name(), d.typeParams(alias.TypeParams(), true), d.text(types.Unalias(alias)))
		}
	}
}

func (d *declarer) namedType(t *types.Named) {
	head := "type " + d.names[t] + d.typeParams(t.TypeParams(), true)
	switch under := t.Underlying().(type) {
	case *types.Struct:
		d.line("%s struct {", head)
		d.fields(under, map[string]bool{})
		if !types.Comparable(under) {
			d.line("\t_ func()")
		}
		d.line("}")
	case *types.Interface:
		if !under.IsMethodSet() {
			d.line("%s %s", head, d.text(under))
			return
		}
		d.line("%s interface {", head)
		for method := range under.Methods() {
			if method.Exported() {
				d.line("\t%s%s", method.Name(), d.signature(method))
			}
		}
		if sealed(t) {
			d.line("\tis%s()", d.names[t])
		}
		d.line("}")
	default:
		d.line("%s %s", head, d.text(under))
	}
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := selection.Obj().(*types.Func); method.Exported() {
			receiver := d.names[t] + d.typeParams(t.TypeParams(), false)
			if own := method.Signature().RecvTypeParams(); own.Len() > 0 && t.TypeParams().Len() > 0 {
				receiver = d.names[t] + d.typeParams(own, false)
			}
			if types.NewMethodSet(t).Lookup(nil, method.Name()) == nil {
				receiver = "*" + receiver
			}
			d.line("func (%s) %s%s", receiver, method.Name(), d.signature(method))
		}
	}
}

// fields writes the fields that a program can name, other than those that are taken.
func (d *declarer) fields(s *types.Struct, taken map[string]bool) {
	var promoted []*types.Struct
	for i := range s.NumFields() {
		field := s.Field(i)
		if taken[field.Name()] || !field.Exported() && !field.Embedded() {
			continue
		}
		taken[field.Name()] = true
		kind, tag := d.text(field.Type()), ""
		if jsonTag(s, i) != "" {
			tag = fmt.Sprintf(" `json:%q`", jsonTag(s, i))
		}
		// An embedded field has its type's name, and the type may have another here.
		name := kind[strings.LastIndexAny(kind, "*.")+1:]
		if field.Embedded() && (name == field.Name() || !field.Exported() && !token.IsExported(name)) {
			d.line("\t%s%s", kind, tag)
			continue
		}
		if field.Exported() {
			d.line("\t%s %s%s", field.Name(), kind, tag)
		}
		inner := field.Type().Underlying()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem().Underlying()
		}
		if inner, ok := inner.(*types.Struct); ok && field.Embedded() {
			promoted = append(promoted, inner)
		}
	}
	for _, inner := range promoted {
		d.fields(inner, taken)
	}
}

// sealed reports whether a type is an interface that only its own package can implement.
func sealed(t *types.Named) bool {
	i, ok := t.Underlying().(*types.Interface)
	return ok && slices.ContainsFunc(slices.Collect(i.Methods()), func(m *types.Func) bool { return !m.Exported() })
}

// seals gives each type that implements a sealed interface the one method that
// stands for its unexported ones, so that apidiff notices if it stops.
func (d *declarer) seals() {
	for _, seal := range d.queue {
		for _, t := range d.queue {
			if !sealed(seal) || types.IsInterface(t) || t.TypeParams().Len() > 0 {
				continue
			}
			if i := seal.Underlying().(*types.Interface); types.Implements(t, i) {
				d.line("func (%s) is%s()", d.names[t], d.names[seal])
			} else if types.Implements(types.NewPointer(t), i) {
				d.line("func (*%s) is%s()", d.names[t], d.names[seal])
			}
		}
	}
}

func (d *declarer) signature(f *types.Func) string {
	return strings.TrimPrefix(d.text(f.Signature()), "func")
}

func (d *declarer) typeParams(list *types.TypeParamList, constraints bool) string {
	var params []string
	for param := range list.TypeParams() {
		text := param.Obj().Name()
		if constraints {
			text += " " + d.text(param.Constraint())
		}
		params = append(params, text)
	}
	if params == nil {
		return ""
	}
	return "[" + strings.Join(params, ", ") + "]"
}

var qualified = regexp.MustCompile(`«([^»]*)»\.([\pL\pN_]+)`)

// text spells a type in the file's own names.
func (d *declarer) text(t types.Type) string {
	packages := map[string]*types.Package{}
	marked := types.TypeString(t, func(p *types.Package) string {
		packages[p.Path()] = p
		return "«" + p.Path() + "»"
	})
	return qualified.ReplaceAllStringFunc(marked, func(match string) string {
		parts := qualified.FindStringSubmatch(match)
		return d.nameOf(packages[parts[1]].Scope().Lookup(parts[2]))
	})
}

// nameOf spells one type's name. A type of this module that no public package
// names is declared under an unexported name, which apidiff matches by its use.
func (d *declarer) nameOf(object types.Object) string {
	if !d.inModule(object.Pkg()) {
		return d.imported(object)
	}
	t := d.namedBy(object)
	if t == nil {
		return d.text(types.Unalias(object.Type()))
	}
	if d.names[t] != "" {
		return d.names[t]
	}
	for _, pkg := range append([]*types.Package{t.Obj().Pkg()}, d.pkg.Imports()...) {
		public := pkg.Scope().Lookup(t.Obj().Name())
		if public != nil && public.Exported() && !internal(pkg.Path()) && d.namedBy(public) == t {
			return d.imported(public)
		}
	}
	d.names[t] = unused(t.Obj().Pkg().Name()+"_"+t.Obj().Name(), slices.Collect(maps.Values(d.names)))
	d.queue = append(d.queue, t)
	return d.names[t]
}

func (d *declarer) imported(object types.Object) string {
	path := object.Pkg().Path()
	if d.imports[path] == "" {
		d.imports[path] = unused(object.Pkg().Name(), slices.Collect(maps.Values(d.imports)))
	}
	return d.imports[path] + "." + object.Name()
}

func unused(name string, used []string) string {
	for slices.Contains(used, name) {
		name += "_"
	}
	return name
}
