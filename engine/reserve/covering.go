package reserve

import "github.com/syncd/syncd/engine"

// Covering lists the leases in force on one path, of those that [Book.List] shows the caller.
func (b *Book) Covering(c engine.Caller, projectKey, path string) (List, error) {
	p, err := b.find(projectKey)
	if err != nil {
		return List{}, err
	}
	list := List{Leases: []Lease{}}
	for _, l := range (enforcer{book: b, project: p}).covering(path, b.now()) {
		if l.visibleTo(c) {
			list.Leases = append(list.Leases, l.Lease)
		}
	}
	return list, nil
}
