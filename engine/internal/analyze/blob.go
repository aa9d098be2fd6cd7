package analyze

import (
	"strings"
	"unsafe"
)

// WithoutBlobs returns text with the payload of each data: URL overwritten by
// NULs, so that offsets hold. It copies only if there is one.
func WithoutBlobs(text string) string {
	b := blanker{text: text}
	b.blankDataURLs()
	return b.result()
}

// A blanker overwrites parts of a text, in a copy that it makes when first needed.
type blanker struct {
	text string
	out  []byte
}

func (b *blanker) blank(start, end int) {
	if b.out == nil {
		b.out = []byte(b.text)
	}
	clear(b.out[start:end])
}

// result ends the blanking.
func (b *blanker) result() string {
	if b.out == nil {
		return b.text
	}
	return unsafe.String(unsafe.SliceData(b.out), len(b.out))
}

func (b *blanker) blankDataURLs() {
	text := b.text
	for i := 0; ; {
		// Colons are rarer than the letter d, so they make the faster search.
		n := strings.IndexByte(text[i:], ':')
		if n < 0 {
			break
		}
		i += n + 1
		if i < 5 || text[i-5:i] != "data:" {
			continue
		}
		header := text[i:min(len(text), i+128)]
		comma := strings.IndexAny(header, ", \t\r\n")
		if comma < 0 || header[comma] != ',' || !strings.ContainsAny(header[:comma], "/;") {
			continue
		}
		i += comma + 1
		size := strings.IndexAny(text[i:], " \t\r\n\"'()<>[]|`")
		if size < 0 {
			size = len(text) - i
		}
		b.blank(i, i+size)
		i += size
	}
}
