package note

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	bomUTF8    = "\xef\xbb\xbf"
	bomUTF16LE = "\xff\xfe"
	bomUTF16BE = "\xfe\xff"
)

// windows1252 is what bytes 0x80 to 0x9F mean; the rest are Latin-1. The five
// unassigned ones stand for themselves, as in browsers, so that none is lost.
var windows1252 = []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")

// Decode returns data as UTF-8, and the encoding that turns it back into data.
func Decode(data []byte) (string, Encoding) {
	if rest, ok := bytes.CutPrefix(data, []byte(bomUTF8)); ok {
		if utf8.Valid(rest) {
			return string(rest), UTF8BOM
		}
		return decode1252(rest), Windows1252BOM
	}
	if utf8.Valid(data) {
		return string(data), UTF8
	}
	if rest, ok := bytes.CutPrefix(data, []byte(bomUTF16LE)); ok {
		if text, ok := decodeUTF16(rest, binary.LittleEndian); ok {
			return text, UTF16LE
		}
	}
	if rest, ok := bytes.CutPrefix(data, []byte(bomUTF16BE)); ok {
		if text, ok := decodeUTF16(rest, binary.BigEndian); ok {
			return text, UTF16BE
		}
	}
	return decode1252(data), Windows1252
}

func decode1252(data []byte) string {
	var text strings.Builder
	text.Grow(len(data) + len(data)/8)
	for _, c := range data {
		if c >= 0x80 && c < 0xa0 {
			text.WriteRune(windows1252[c-0x80])
		} else {
			text.WriteRune(rune(c))
		}
	}
	return text.String()
}

// decodeUTF16 refuses an odd length or a lone surrogate, which no UTF-8 text
// could give back.
func decodeUTF16(data []byte, order binary.ByteOrder) (string, bool) {
	var text strings.Builder
	text.Grow(len(data) / 2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if data = data[2:]; len(data) < 2 {
				return "", false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return "", false
			}
		}
		text.WriteRune(r)
	}
	return text.String(), len(data) == 0
}

// Encode returns the bytes of a file that holds text in the given encoding, or
// an error that names the first character which the encoding cannot hold.
func Encode(text string, enc Encoding) ([]byte, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	switch enc {
	case UTF8BOM:
		return append([]byte(bomUTF8), text...), nil
	case UTF16LE:
		return appendUTF16([]byte(bomUTF16LE), text, binary.LittleEndian), nil
	case UTF16BE:
		return appendUTF16([]byte(bomUTF16BE), text, binary.BigEndian), nil
	case Windows1252:
		return append1252(nil, text)
	case Windows1252BOM:
		return append1252([]byte(bomUTF8), text)
	}
	return []byte(text), nil
}

func appendUTF16(data []byte, text string, order binary.AppendByteOrder) []byte {
	data = slices.Grow(data, 2*len(text))
	var units [2]uint16
	for _, r := range text {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			data = order.AppendUint16(data, unit)
		}
	}
	return data
}

func append1252(data []byte, text string) ([]byte, error) {
	data = slices.Grow(data, len(text))
	for _, r := range text {
		if r < 0x80 || r >= 0xa0 && r <= 0xff {
			data = append(data, byte(r))
		} else if i := slices.Index(windows1252, r); i >= 0 {
			data = append(data, byte(0x80+i))
		} else {
			return nil, fmt.Errorf("the file is in Windows-1252, which cannot hold %q; save it as UTF-8 first", r)
		}
	}
	return data, nil
}

// Bytes returns the exact bytes that the note was parsed from.
func (n *Note) Bytes() []byte {
	data, _ := Encode(n.Text, n.Encoding) // what was decoded always encodes
	return data
}
