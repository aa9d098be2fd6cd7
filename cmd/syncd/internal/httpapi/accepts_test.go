package httpapi

import "testing"

func TestATypeIsAcceptedIfNamedAndLikedNoLessThanJSON(t *testing.T) {
	for header, want := range map[string]bool{
		"":                                 false,
		"*/*":                              false,
		"text/markdown":                    true,
		"Text/Markdown":                    true,
		"text/markdown; charset=utf-8":     true,
		"text/markdown;q=0":                false,
		"text/markdown;q=0.001":            true,
		"text/markdown;charset=utf-8; q=0": false,
		"application/json, text/markdown":  true,
		"text/markdown, application/json":  true,
		"application/json;q=0.5, text/markdown;q=0.9":               true,
		"text/markdown; variant=GFM; q=0.5, application/json":       false,
		"application/json;charset=utf-8;q=0.1, text/markdown;q=0.5": true,
	} {
		if got := accepts(header, markdownType); got != want {
			t.Errorf("%q: got %v", header, got)
		}
	}
}
