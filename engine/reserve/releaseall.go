package reserve

import (
	"errors"
	"maps"
	"slices"
)

// ReleaseAll ends every lease that an agent holds, in every project, as when its token
// is revoked. by is who the archive says ended them.
func (b *Book) ReleaseAll(agent, by string) (Released, error) {
	b.mu.Lock()
	projects := slices.Collect(maps.Values(b.projects))
	b.mu.Unlock()
	var reply Released
	var failures []error
	for _, p := range projects {
		ended := 0
		err := b.changeIn(p, by, "release", func(c *change) error {
			for _, l := range c.held {
				if l.Agent == agent {
					c.leases = append(c.leases, l.ended(c.now, by))
				}
			}
			ended = len(c.leases)
			return nil
		})
		if failures = append(failures, err); err == nil {
			reply.Released += ended
		}
	}
	return reply, errors.Join(failures...)
}
