package bases

// This file finds a file among another's links or backlinks without trying them
// all: this.file.hasLink(file) searches one list, of thousands perhaps, for every row.

const (
	// longList is how many items are too many to try for every search.
	longList = 32
	// fewSearches is how many searches of a list cost less than resolving its links does.
	fewSearches = 32
)

// members is what is known of a long list of links or files.
type members struct {
	length, searches int
	destinations     map[destination]bool // nil until it has been searched often
}

// A destination is the same for two links or files exactly if they are equal.
type destination struct {
	file   *file
	target string // of a link that leads to no file
}

func (r *run) destinationOf(v value) destination {
	if f, ok := v.(*file); ok {
		return destination{file: f}
	}
	l := asLink(v)
	if f := r.resolve(l); f != nil {
		return destination{file: f}
	}
	return destination{target: l.Target}
}

// expectSearches is told of each list of links or backlinks that is cached. No
// list is changed once it is made, so its address and length identify it.
func (r *run) expectSearches(items list) {
	if len(items) >= longList {
		r.members[&items[0]] = &members{length: len(items)}
	}
}

// lookUp reports whether an item equals wanted, if that is known without trying each.
func (r *run) lookUp(items list, wanted value) (found, known bool) {
	if len(items) < longList || !namesFile(wanted) {
		return false, false
	}
	m := r.members[&items[0]]
	if m == nil || m.length != len(items) {
		return false, false
	}
	m.searches++
	if m.searches <= fewSearches {
		return false, false
	}
	if m.destinations == nil {
		defer r.suspendStepLimit()()
		m.destinations = map[destination]bool{}
		for _, item := range items {
			m.destinations[r.destinationOf(item)] = true
		}
		r.cache(48 * len(m.destinations))
	}
	r.step(1)
	return m.destinations[r.destinationOf(wanted)], true
}
