package note

import (
	"sort"
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// ParseBase reads a .base file. Its Text is the YAML as it is.
func ParseBase(data []byte) *Note {
	p := newParser(data)
	p.note.Base = true
	return p.note
}

// A BaseText is the YAML of one base: all of a .base file, or a note's "base" code block.
type BaseText struct {
	YAML  string
	Parts []Span // of the file's text, which spell YAML: a block's lines, without their margins

	ends []int // of each part, in YAML
}

// Offset returns where in the file's text a byte of the YAML is.
func (b BaseText) Offset(at int) int {
	i := min(sort.SearchInts(b.ends, at+1), len(b.ends)-1)
	return b.Parts[i].End - (b.ends[i] - at)
}

var baseFence = lazy.Regexp("^(```+|~~~+)[ \t]*(base)(?:\\s|$)")

// Bases returns the bases that a file holds, in order.
func (n *Note) Bases() (found []BaseText) {
	if n.Base {
		return []BaseText{n.baseText([]Span{{0, len(n.Text)}})}
	}
	if n.Canvas || !mayHaveBase(n.Text) {
		return nil
	}
	for _, parts := range n.codeBlocks(baseFence()) {
		found = append(found, n.baseText(parts))
	}
	return found
}

// mayHaveBase spares nearly every note a second reading.
func mayHaveBase(text string) bool {
	for {
		before, after, found := strings.Cut(text, "base")
		if !found {
			return false
		}
		if before = strings.TrimRight(before, " \t"); strings.HasSuffix(before, "```") || strings.HasSuffix(before, "~~~") {
			return true
		}
		text = after
	}
}

func (n *Note) baseText(parts []Span) BaseText {
	b := BaseText{Parts: parts}
	var yaml strings.Builder
	for _, part := range parts {
		yaml.WriteString(part.of(n.Text))
		b.ends = append(b.ends, yaml.Len())
	}
	b.YAML = yaml.String()
	return b
}
