package engine

// ExchangesNames reports whether the vault's disk can swap two files in one step, as
// Linux and APFS can. Only then is a save safe in the instant before a write's rename.
// It finds out with two temp files in the vault, and is false if it cannot make them.
func (e *Engine) ExchangesNames() bool { return e.writer.ExchangesNames() }
