package reserve

import (
	"fmt"
	"slices"
	"strings"
)

// Overrule ends a lease however active its holder is, and tells the holder. It is for
// whoever owns the vault, who need not be a registered agent; the caller checks that right.
func (b *Book) Overrule(who Actor, id int64, note string) (reply Released, err error) {
	if err := mayWrite(who.Caller); err != nil {
		return reply, err
	}
	if err := checkText("note", note); err != nil {
		return reply, err
	}
	p, err := b.find(who.Project)
	if err != nil {
		return reply, err
	}
	err = b.changeIn(p, who.Name, "force-release", func(c *change) error {
		i := slices.IndexFunc(c.held, func(l *lease) bool { return l.ID == id })
		if i < 0 {
			return nil
		}
		l := c.held[i]
		c.notify, c.notice = l.Agent, Message{
			Kind: kindForcedRelease, From: who.Name, Path: l.Pattern, Lease: l.ID, Created: c.now,
			Subject: fmt.Sprintf("The vault's owner released your reservation of %s", l.Pattern),
			Body:    strings.TrimSpace("Read those files again, and reserve them again, before you write there. " + note),
		}
		c.leases, reply.Released = append(c.leases, l.ended(c.now, who.Name)), 1
		return nil
	})
	return reply, err
}
