package write

// awaitWriters refuses a call of several steps if a program is writing a file that
// one of them would replace or remove. Each step checks again, but by then there
// would be earlier steps to take back.
func (p *plan) awaitWriters() error {
	if len(p.steps) < 2 {
		return nil
	}
	for _, s := range p.steps {
		if s.from == "" && s.old.origin != "" { // origin is its path before any of the call's renames
			if err := p.vault.AwaitWriters(s.old.origin); err != nil {
				return p.redact(s.old.origin, err)
			}
		}
	}
	return nil
}
