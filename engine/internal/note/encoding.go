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

// IsUnicode reports whether e is UTF-8 or UTF-16, which can hold any text.
func (e Encoding) IsUnicode() bool { return e != Windows1252 && e != Windows1252BOM }

// Decode returns data as UTF-8, and the encoding that turns it back into data.
// What is neither UTF-8 nor UTF-16 with a byte order mark is Windows-1252.
func Decode(data []byte) (string, Encoding) {
	text, enc := CutBOM(string(data))
	switch {
	case utf8.ValidString(text):
		return text, enc
	case enc == UTF8BOM:
		return FromWindows1252(text), Windows1252BOM
	}
	return FromWindows1252(text), Windows1252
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
