package note

import (
	"strings"
	"testing"
)

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		data, text string
		encoding   Encoding
		problems   string
	}{
		{"naïve", "naïve", UTF8, ""},
		{"\xef\xbb\xbfa", "a", UTF8BOM, ""},
		{"\xff\xfea\x00\x3c\xd8\x31\xdf", "a🌱", UTF16LE, ""},
		{"\xfe\xff\x00a", "a", UTF16BE, ""},
		{"é\nna\xefve \x80\x81\n", "Ã©\nnaïve €\u0081\n", Windows1252, "encoding@2"},
		{"café\nit\x92", "café\nit\U0010ff92", StrayUTF8, "encoding@2"},
		{"\xef\xbb\xbf図\ufffd\xe5\x9b", "図\ufffd\U0010ffe5\U0010ff9b", StrayUTF8BOM, "encoding@1"},
		{"\U0010ff92\n\x92", "\U0010fff4\U0010ff8f\U0010ffbe\U0010ff92\n\U0010ff92", StrayUTF8, "encoding@2"},
		{"\xab\xa0caf\xe9\xa0\xbb", "«\u00a0café\u00a0»", Windows1252, "encoding@1"}, // its last three bytes are UTF-8 by chance
		{"\xef\xbb\xbf\xe9", "é", Windows1252BOM, "encoding@1"},
		{"\xff\xfe\xfd\xff", "\ufffd", UTF16LE, ""},
		{"\xff\xfe\xff\xfea\x00", "\ufeffa", UTF16LE, ""},
		{"\xff\xfea", "ÿþa", Windows1252, "encoding@1"},
		{"\xff\xfe\x3c\xd8a\x00", "ÿþ<Øa\x00", Windows1252, "encoding@1"},
	} {
		n := parse(t, c.data)
		if n.Text != c.text || n.Encoding != c.encoding || strings.Join(describeProblems(n), "") != c.problems {
			t.Errorf("%q is %q in encoding %d with %v", c.data, n.Text, n.Encoding, n.Problems)
		}
	}
}

func TestEncodeRefusesWhatItCannotHold(t *testing.T) {
	if _, err := Encode("é 図", Windows1252); err == nil || !strings.Contains(err.Error(), "図") {
		t.Errorf("got %v", err)
	}
	if _, err := Encode("\xff", UTF8); err == nil {
		t.Error("invalid UTF-8 was taken")
	}
}

func TestLineEnd(t *testing.T) {
	for text, want := range map[string]string{"": "\n", "a\nb\r\n": "\n", "a\r\nb\n": "\r\n", "a\rb": "\r"} {
		if got := LineEnd(text); got != want {
			t.Errorf("LineEnd(%q) is %q", text, got)
		}
	}
}

func TestEveryByteOfWindows1252ComesBack(t *testing.T) {
	for c := 0x80; c <= 0xff; c++ {
		text, enc := Decode([]byte{byte(c)})
		if data, err := Encode(text, enc); enc != Windows1252 || err != nil || len(data) != 1 || data[0] != byte(c) {
			t.Errorf("%#x is %q in encoding %d, and comes back as %q, %v", c, text, enc, data, err)
		}
	}
	for _, text := range []string{"\u0080", "\u0181", "\ufffd"} {
		if data, err := Encode(text, Windows1252); err == nil {
			t.Errorf("%q was written as %q", text, data)
		}
	}
}
