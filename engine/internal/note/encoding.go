package note

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// This file is the only place where a file's bytes become text, and text bytes.
// No byte is lost on the way: encoding what was decoded gives the file back.

const bomUTF8 = "\xef\xbb\xbf"

// utf16Forms are the encodings that only a byte order mark announces.
var utf16Forms = [...]struct {
	enc   Encoding
	bom   string
	codec encoding.Encoding
}{
	{UTF16LE, "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{UTF16BE, "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// IsUnicode reports whether e is sound UTF-8 or UTF-16.
func (e Encoding) IsUnicode() bool { return e < Windows1252 }

// Decode returns data as UTF-8, and the encoding that turns it back into data.
// What is neither UTF-8 nor UTF-16 with a byte order mark is Windows-1252,
// unless it has as many UTF-8 characters beyond ASCII as it has stray bytes.
func Decode(data []byte) (string, Encoding) {
	text, enc := CutBOM(string(data))
	if utf8.ValidString(text) {
		return text, enc
	}
	switch stray := mostlyUTF8(text); {
	case stray && enc == UTF8BOM:
		return escapeStrays(text), StrayUTF8BOM
	case stray:
		return escapeStrays(text), StrayUTF8
	case enc == UTF8BOM:
		return FromWindows1252(text), Windows1252BOM
	}
	return FromWindows1252(text), Windows1252
}

func mostlyUTF8(data string) bool {
	lead := 0
	for at, r := range data {
		if r == utf8.RuneError && !strings.HasPrefix(data[at:], "\ufffd") {
			lead--
		} else if r >= utf8.RuneSelf {
			lead++
		}
	}
	return lead >= 0
}

// strays is where the private-use characters start that stand for stray bytes:
// 0x92 is U+10FF92. A character of its own for each lets an edit give it back.
const strays = 0x10ff00

// IsStray reports whether r stands for a stray byte in a note that has them.
func IsStray(r rune) bool { return r >= strays+utf8.RuneSelf }

func escapeStrays(data string) string {
	var text strings.Builder
	text.Grow(len(data) + len(data)/8)
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		if r == utf8.RuneError && size == 1 || IsStray(r) {
			r, size = strays+rune(data[0]), 1
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}

func appendWithStrays(data []byte, text string) []byte {
	data = slices.Grow(data, len(text))
	for _, r := range text {
		if IsStray(r) {
			data = append(data, byte(r-strays))
		} else {
			data = utf8.AppendRune(data, r)
		}
	}
	return data
}

// encodingProblem describes a file that is not sound Unicode, and returns the
// offset in its text of the first byte that shows it.
func encodingProblem(data []byte, enc Encoding) (offset int, message string) {
	if enc == Windows1252BOM || enc == StrayUTF8BOM {
		data = data[len(bomUTF8):]
	}
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			break
		}
		offset += size
	}
	if enc >= StrayUTF8 {
		return len(escapeStrays(string(data[:offset]))), fmt.Sprintf("the file is UTF-8 but for stray bytes, the first of which is %#x; type that character again", data[offset])
	}
	return len(FromWindows1252(string(data[:offset]))), "the file is not valid UTF-8 or UTF-16, so it is read as Windows-1252; save it as UTF-8"
}

// Encode returns the bytes of a file that holds text in the given encoding, or
// an error that names the first character which the encoding cannot hold.
func Encode(text string, enc Encoding) ([]byte, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	switch enc {
	case Windows1252:
		return appendWindows1252(nil, text)
	case Windows1252BOM:
		return appendWindows1252([]byte(bomUTF8), text)
	case StrayUTF8:
		return appendWithStrays(nil, text), nil
	case StrayUTF8BOM:
		return appendWithStrays([]byte(bomUTF8), text), nil
	}
	return []byte(AddBOM(text, enc)), nil
}

// CutBOM is the first half of [Decode]: it takes off a byte order mark, and
// decodes UTF-16. Other bytes stay as they are, valid or not, and so does
// UTF-16 that is damaged. With no mark, the encoding is [UTF8].
func CutBOM(file string) (string, Encoding) {
	if rest, ok := strings.CutPrefix(file, bomUTF8); ok {
		return rest, UTF8BOM
	}
	for _, form := range utf16Forms {
		rest, ok := strings.CutPrefix(file, form.bom)
		if !ok {
			continue
		}
		// The decoder never fails. It puts U+FFFD for an odd byte or a lone
		// surrogate, which the text could not give back.
		text, _ := form.codec.NewDecoder().String(rest)
		if !strings.Contains(text, "\ufffd") || AddBOM(text, form.enc) == file {
			return text, form.enc
		}
	}
	return file, UTF8
}

// AddBOM undoes [CutBOM].
func AddBOM(text string, enc Encoding) string {
	if enc == UTF8BOM {
		return bomUTF8 + text
	}
	for _, form := range utf16Forms {
		if form.enc == enc {
			data, _ := form.codec.NewEncoder().String(text) // UTF-16 holds any text
			return form.bom + data
		}
	}
	return text
}

// FromWindows1252 is the second half of [Decode]. The five bytes that
// Windows-1252 leaves unassigned stand for themselves, as in browsers, where the
// library's decoder would lose them to U+FFFD.
func FromWindows1252(data string) string {
	var text strings.Builder
	text.Grow(len(data) + len(data)/8)
	for _, c := range []byte(data) {
		if unassigned(c) {
			text.WriteRune(rune(c))
		} else {
			text.WriteRune(charmap.Windows1252.DecodeByte(c))
		}
	}
	return text.String()
}

func unassigned(c byte) bool { return charmap.Windows1252.DecodeByte(c) == utf8.RuneError }

func appendWindows1252(data []byte, text string) ([]byte, error) {
	data = slices.Grow(data, len(text))
	for _, r := range text {
		c, ok := byte(r), true
		if r >= utf8.RuneSelf && (r > 0xff || !unassigned(c)) {
			c, ok = charmap.Windows1252.EncodeRune(r)
		}
		if !ok {
			return nil, fmt.Errorf("the file is in Windows-1252, which cannot hold %q; save it as UTF-8 first", r)
		}
		data = append(data, c)
	}
	return data, nil
}

// Bytes returns the exact bytes that the note was parsed from.
func (n *Note) Bytes() []byte {
	data, _ := Encode(n.Text, n.Encoding) // what was decoded always encodes
	return data
}
