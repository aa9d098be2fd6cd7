package analyze

const (
	// minBase64 is the shortest run of base64 that is not taken for words. A hash,
	// a token and an SSH key are shorter, and people do search for those.
	minBase64 = 1024
	// minBase64Line lets a run be wrapped: PEM does so at 64 characters, mail at
	// 76, and Excalidraw at 256.
	minBase64Line = 60
	// base64Stride is how far apart a text is sampled. Several samples fall in any run.
	base64Stride = minBase64 / 4
)

// WordText returns the text that words are taken from: [WithoutBlobs], with each
// long run of base64 overwritten too. It copies only if there is one.
func WordText(text string) string {
	b := blanker{text: text}
	b.blankDataURLs()
	for at, done := 0, 0; at < len(text); at += base64Stride {
		start, end := base64Around(text[done:], at-done)
		if end-start >= minBase64 {
			b.blank(done+start, done+end)
		}
		done += end
		at = max(at, done)
	}
	return b.result()
}

// base64Around returns the lines of base64 that follow one another around an
// offset, with only white space between them. If there is none, start
// and end are where the looking ended.
func base64Around(text string, at int) (start, end int) {
	for skipped := 0; at < len(text) && isSpace(text[at]) && skipped < base64Stride; skipped++ {
		at++
	}
	start, end = base64Line(text, at)
	if start == end {
		return start, end
	}
	for {
		for at = start; at > 0 && isSpace(text[at-1]); {
			at--
		}
		from, to := base64Line(text[:at], at)
		if from == to {
			break
		}
		start = from
	}
	for {
		for at = end; at < len(text) && isSpace(text[at]); {
			at++
		}
		from, to := base64Line(text[at:], 0)
		if from == to {
			return start, end
		}
		end = at + to
	}
}

// base64Line returns the unbroken base64 around an offset, or an empty stretch.
// Two fifths of base64 are capitals, which tells it from hex and from a path.
func base64Line(text string, at int) (start, end int) {
	capitals := 0
	for start = at; start > 0 && isBase64(text[start-1]); {
		start--
	}
	for end = start; end < len(text) && isBase64(text[end]); end++ {
		if text[end]-'A' < 26 {
			capitals++
		}
	}
	if end-start < minBase64Line || 6*capitals < end-start {
		return end, end
	}
	return start, end
}

func isBase64(b byte) bool {
	return (b|0x20)-'a' < 26 || b-'0' < 10 || b == '+' || b == '/' || b == '='
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }
