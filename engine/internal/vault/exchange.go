package vault

// Exchanges reports whether two names can be exchanged in the vault's root, by trying
// it on two empty drafts.
func (v *Vault) Exchanges() bool {
	d, err := v.openFolder("")
	if err != nil {
		return false
	}
	defer d.close()
	var names [2]string
	for i := range names {
		t, release := v.newToken()
		defer release()
		names[i] = t.draftName()
		f, err := d.create(names[i], 0o600)
		if err != nil {
			return false
		}
		f.Close()
		defer d.discard(names[i])
	}
	return d.exchange(names[0], names[1]) == nil
}
