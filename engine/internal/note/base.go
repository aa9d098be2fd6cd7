package note

// ParseBase reads a .base file. Its Text is the YAML as it is.
func ParseBase(data []byte) *Note {
	p := newParser(data)
	p.note.Base = true
	return p.note
}
