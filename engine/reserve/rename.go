package reserve

// MoveVault gives the agents and leases of the vault whose folder was at from to the
// folder that is now at to. Both paths have their symlinks resolved. It must come
// before [Book.ForVault] for the new path, and does nothing if from has no project.
func (b *Book) MoveVault(from, to string) error {
	if from == "" || to == "" {
		return nil
	}
	b.changing.Lock()
	defer b.changing.Unlock()
	var moved, replaced *project
	for _, p := range b.projects {
		switch p.Dir {
		case from:
			moved = p
		case to:
			replaced = p
		}
	}
	if moved == nil {
		return nil
	}
	// No two projects have one folder, so one that is in the way takes the other path.
	dirs, changes := map[*project]string{moved: to}, records{}
	if replaced != nil {
		dirs[replaced] = from
	}
	for p, dir := range dirs {
		record := p.projectRecord
		record.Dir = dir
		changes.put(projectKey(p), record)
	}
	if err := b.save(changes); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for p, dir := range dirs {
		p.Dir = dir
	}
	return nil
}
