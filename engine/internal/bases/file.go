package bases

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Vault is one revision of a vault, as far as one caller may see it. No method
// gives a file that the caller may not see.
type Vault interface {
	// Files yields every file.
	Files() iter.Seq[*catalog.Entry]
	Properties(*catalog.Entry) (note.Properties, error)
	// Links returns a slice that the next call may overwrite.
	Links(*catalog.Entry) ([]note.Link, error)
	// Resolve returns where a link leads, or nil.
	Resolve(from *catalog.Entry, link note.Link) *catalog.Entry
	// LinkKeys returns the [catalog.LinkKey] of every link that could lead to a file.
	LinkKeys(*catalog.Entry) []string
	// Linking returns at least the files that have a link with this key.
	Linking(key string) ([]*catalog.Entry, error)
	// SurelyLinking returns some of the files that link to a file, and no others.
	SurelyLinking(*catalog.Entry) ([]*catalog.Entry, error)
	// WithProperty returns at least the files that have this property. If text is
	// not empty, it may leave out those in which the property is not, or does not hold, that very text.
	WithProperty(key, text string) ([]*catalog.Entry, error)
}

// A file is an entry and what has been loaded of it. A run has one for each entry.
type file struct {
	*catalog.Entry
	linkKeys          []string
	searched, inGraph bool // for backlinks; see linkGraph
	loaded
}

// loaded is what a run may forget, and load again.
type loaded struct {
	properties       note.Properties
	hasProperties    bool
	links, backlinks list
}

func (r *run) file(e *catalog.Entry) *file {
	f := r.files[e]
	if f == nil && e != nil {
		f = &file{Entry: e}
		r.files[e] = f
	}
	return f
}

// orNull keeps a missing file from becoming a value that is not nil.
func (f *file) orNull() value {
	if f == nil {
		return nil
	}
	return f
}

// cache makes room for what is about to be kept of a file.
func (r *run) cache(bytes int) {
	if r.cached += bytes; r.cached > maxCached {
		for _, f := range r.files {
			f.loaded = loaded{}
		}
		clear(r.members)
		r.cached = bytes
	}
}

func (r *run) propertiesOf(f *file) note.Properties {
	if !f.hasProperties && f.Is(catalog.HasProperties) {
		properties, err := r.vault.Properties(f.Entry)
		r.stopIf(err)
		r.cache(propertiesSize(properties))
		f.properties, f.hasProperties = properties, true
	}
	return f.properties
}

func propertiesSize(properties note.Properties) (size int) {
	for i := range properties {
		size += len(properties[i].Key) + valueSize(&properties[i].Value)
	}
	return size
}

func valueSize(v *note.Value) int {
	size := 96 + len(v.Text) + propertiesSize(v.Fields)
	for i := range v.Items {
		size += valueSize(&v.Items[i])
	}
	return size
}

func (r *run) propertyOf(f *file, key string) value {
	v, found := r.propertiesOf(f).Get(key)
	if !found {
		return nil
	}
	r.step(valueSize(&v) / 96)
	return r.property(f, key, v)
}

// linksOf returns a file's links and embeds, with those in its properties.
func (r *run) linksOf(f *file) list {
	if f.links == nil && f.Is(catalog.HasLinks) {
		found, err := r.vault.Links(f.Entry)
		r.stopIf(err)
		links, items, size := make([]link, len(found)), make(list, len(found)), 0
		for i := range found {
			l := &found[i]
			links[i] = link{Target: l.Target, Anchor: l.Anchor, Text: l.Text, form: l.Form, embed: l.Embed, from: f}
			items[i] = &links[i]
			size += 128 + 2*len(l.Target) + len(l.Anchor) + len(l.Text)
		}
		r.cache(size)
		r.expectSearches(items)
		f.links = items
	}
	return f.links
}

func (r *run) keysOf(f *file) []string {
	if f.linkKeys == nil {
		f.linkKeys = r.vault.LinkKeys(f.Entry)
	}
	return f.linkKeys
}

func (r *run) hasLink(from *file, to value) bool {
	return r.contains(r.linksOf(from), to)
}

func (f *file) hasTag(wanted string) bool {
	wanted = name.Fold(strings.TrimPrefix(wanted, "#"))
	return slices.ContainsFunc(f.Tags, func(t string) bool {
		t = name.Fold(t)
		return t == wanted || wanted != "" && name.Under(t, wanted)
	})
}

func (f *file) inFolder(folder string) bool {
	return name.Under(f.Key(), name.Fold(strings.Trim(folder, "/")))
}

func (r *run) fileField(f *file, field string) value {
	switch field {
	case "file":
		return f
	case "name":
		return name.TrimNote(name.Base(f.Path))
	case "basename":
		return strings.TrimSuffix(name.Base(f.Path), path.Ext(f.Path))
	case "path":
		return f.Path
	case "folder":
		return cmp.Or(name.Dir(f.Path), "/")
	case "ext":
		return strings.TrimPrefix(path.Ext(f.Path), ".")
	case "size":
		return float64(f.Stat.Size)
	case "mtime":
		return r.instant(f.Stat.Mtime)
	case "ctime":
		return r.instant(min(f.Stat.Ctime, f.Stat.Mtime))
	case "tags":
		tags := make(list, len(f.Tags))
		for i, t := range f.Tags {
			tags[i] = tag(t)
		}
		return tags
	case "links":
		return r.linksOf(f)
	case "embeds":
		return slices.DeleteFunc(slices.Clone(r.linksOf(f)), func(l value) bool { return !l.(*link).embed })
	case "backlinks":
		return r.backlinksOf(f)
	case "properties":
		o := &object{}
		for _, p := range r.propertiesOf(f) {
			r.step(valueSize(&p.Value) / 96)
			o.keys, o.values = append(o.keys, p.Key), append(o.values, r.property(f, p.Key, p.Value))
		}
		return o
	}
	fail("a file has no field %q; a note's property is file.properties.%[1]s", field)
	return nil
}

func (r *run) instant(nanoseconds int64) date {
	return date{time.UnixMilli(nanoseconds / 1e6).In(r.now.Location()), instant}
}
