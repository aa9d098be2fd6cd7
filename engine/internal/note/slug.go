package note

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/unicode/norm"

	"github.com/syncd/syncd/engine/internal/name"
)

// Slug returns the permalink that a path derives.
func Slug(path string) string {
	slug := make([]byte, 0, len(path)+8)
	for part := range strings.SplitSeq(name.TrimNote(path), "/") {
		if len(slug) > 0 {
			slug = append(slug, '/')
		}
		start := len(slug)
		if slug = appendSlug(slug, transliterate(part)); len(slug) == start {
			slug = append(slug, "note"...)
		}
	}
	return string(slug)
}

// transliterate spells all but Han characters in ASCII.
func transliterate(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return s
	}
	var ascii strings.Builder
	for _, r := range norm.NFC.String(s) {
		switch {
		case r < utf8.RuneSelf || unicode.Is(unicode.Han, r):
			ascii.WriteRune(r)
		case r >= 0xff00 && r <= 0xffef && !unicode.IsLetter(r) && !unicode.IsDigit(r):
			// Full-width punctuation parts nothing.
		default:
			ascii.WriteString(unidecode.Unidecode(string(r)))
		}
	}
	return ascii.String()
}

func appendSlug(slug []byte, part string) []byte {
	start, dash, previous := len(slug), false, rune(0)
	alphanumeric := func(r rune) bool { return r < utf8.RuneSelf && (isLetter(byte(r)) || isDigit(byte(r))) }
	for _, r := range part {
		han := r >= utf8.RuneSelf
		switch {
		case r == '\'':
		case han || alphanumeric(r) || r == '.':
			camel := unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous))
			script := han && alphanumeric(previous) || previous >= utf8.RuneSelf && alphanumeric(r)
			if len(slug) > start && (dash || camel || script) {
				slug = append(slug, '-')
			}
			slug, dash = utf8.AppendRune(slug, unicode.ToLower(r)), false
		default:
			dash = true
		}
		previous = r
	}
	return slug
}

// maxFileName leaves room in 255 bytes for a number and the extension.
const maxFileName = 255 - len(" 99.md")

// FileName returns a name for a title's file, without ".md", that every system
// can store and that a wiki link can spell.
func FileName(title string) string {
	safe := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			return ' '
		case strings.ContainsRune(`/\:*?"<>|#^[]`, r):
			return '-'
		}
		return r
	}, norm.NFC.String(title))
	trim := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return r == '.' || unicode.IsSpace(r) })
	}
	safe = trim(safe)
	if rest, ok := strings.CutPrefix(safe, "~$"); ok { // Office's lock files, which are skipped
		safe = "-$" + rest
	}
	stem, _, _ := strings.Cut(safe, ".")
	if stem = strings.TrimRight(stem, " "); isDeviceName(stem) {
		safe = stem + "_" + safe[len(stem):]
	}
	if len(safe) > maxFileName {
		end := maxFileName
		for !utf8.RuneStart(safe[end]) {
			end--
		}
		return FileName(safe[:end]) // the cut may leave a last dot, or a device's name
	}
	if safe == "" {
		return "Untitled"
	}
	return safe
}

// isDeviceName reports whether Windows reserves a name, with any extension.
func isDeviceName(stem string) bool {
	switch stem = strings.ToUpper(stem); stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	return (strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")) &&
		utf8.RuneCountInString(stem) == 4 && strings.Contains("0123456789¹²³", stem[3:])
}
