package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestMarkupFitsTheTextAsItWasGiven(t *testing.T) {
	for _, mark := range []string{"", "\ufeff"} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			text := mark + strings.ReplaceAll("---\nété: 1\n'a b': 2\n---\n# Über #top\n`#code` #日本\n", "\n", lineEnd)
			m := MarkupOf(text)
			if !slices.Equal(m.Keys, []string{"été", "a b"}) || !slices.Equal(m.Tags, []int{strings.Index(text, "top"), strings.Index(text, "日本")}) {
				t.Errorf("%q gives %+v", text, m)
			}
		}
	}
}
