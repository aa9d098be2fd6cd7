package analyze

import "strings"

// WithoutBlobs returns text with the payload of each data: URL overwritten by
// NULs, so that offsets hold. It copies only if there is one.
func WithoutBlobs(text string) string {
	var out []byte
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
		if out == nil {
			out = []byte(text)
		}
		clear(out[i : i+size])
		i += size
	}
	if out == nil {
		return text
	}
	return string(out)
}
