//go:build !linux

package watcher

// Only Linux has a tripwire. Elsewhere every Flush sends a cookie.
type tripwire struct{}

func (*tripwire) start()          {}
func (*tripwire) stop() bool      { return false }
func (*tripwire) add(string)      {}
func (*tripwire) reset()          {}
func (*tripwire) setFlushed()     {}
func (*tripwire) untouched() bool { return false }
