package write

// ExchangesNames tries an exchange in the vault, unless that is read-only.
func (wr *Writer) ExchangesNames() bool { return !wr.readOnly && wr.vault.Exchanges() }
