package catalog

import "github.com/syncd/syncd/engine/internal/wire"

// Unread reports an attachment whose content has not been read, so that its Hash is a stand-in.
func (e *Entry) Unread() bool { return wire.IsStandIn(e.Hash) }

// StandIn returns the Hash of an unread attachment with this stat. Renaming, evicting
// and downloading a file all leave it as it is.
func (s Stat) StandIn() [32]byte { return wire.StandIn(s.Size, s.Mtime) }
