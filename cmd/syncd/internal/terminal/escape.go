// Package terminal writes for people. Text that goes through it cannot move the
// cursor, retitle the window or forge a line: control characters come out as
// visible escapes, and the only escape sequences are this package's own.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// dangerous reports whether a terminal would obey r instead of showing it. The
// two bidirectional overrides can make a name read as another.
func dangerous(r rune) bool { return unicode.IsControl(r) || r == '\u202d' || r == '\u202e' }

// Line makes text safe to show as part of one line. A tab becomes a space.
func Line(text string) string { return escape(strings.ReplaceAll(text, "\t", " "), "") }

// safeText makes text safe to show, keeping its tabs and lines. CRLF and CR end a line.
func safeText(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return escape(text, "\n\t")
}

func escape(text, keep string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, dangerous) {
		return text
	}
	var safe strings.Builder
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case size == 1 && (r == utf8.RuneError || dangerous(r) && !strings.ContainsRune(keep, r)):
			fmt.Fprintf(&safe, `\x%02x`, text[i])
		case size > 1 && dangerous(r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteString(text[i : i+size])
		}
		i += size
	}
	return safe.String()
}

// JSON returns the same JSON value with the control characters that JSON allows
// in strings (DEL and the C1 set) escaped too.
func JSON(data []byte) string {
	var safe strings.Builder
	safe.Grow(len(data))
	for _, r := range string(data) {
		if r > '~' && dangerous(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
