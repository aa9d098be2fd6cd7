package render

import (
	"fmt"
	"html"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/yuin/goldmark/ast"
)

// Lexers backtrack, so a page gives them only so much. Code beyond that has no colours.
const (
	maxColoured   = 256 << 10 // bytes
	maxColourTime = time.Second
)

// languages are the names that have a lexer. Asking chroma for any other tries every file pattern.
var languages = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for _, name := range lexers.Names(true) {
		known[strings.ToLower(name)] = true
	}
	known["yml"] = true
	return known
})

// codeBlock returns fenced code, coloured if its language is known. Outside
// embeds, each of its lines carries its number.
func (d *document) codeBlock(n *ast.FencedCodeBlock) string {
	language, code := strings.ToLower(string(n.Language(d.text))), string(n.Lines().Value(d.text))
	if language == "base" {
		return d.page.base("", "", "<pre>"+html.EscapeString(code)+"</pre>")
	}
	var out strings.Builder
	out.WriteString("<pre><code>")
	numbered := len(d.page.open) == 1 && n.Lines().Len() > 0
	for i, line := range chroma.SplitTokensIntoLines(d.page.tokens(language, code)) {
		if numbered {
			fmt.Fprintf(&out, `<span data-line="%d">`, d.lineAt(n.Lines().At(0).Start)+i)
		}
		for _, token := range line {
			if class, text := classOf(token.Type), html.EscapeString(token.Value); class == "" || text == "" {
				out.WriteString(text)
			} else {
				fmt.Fprintf(&out, `<span class="%s">%s</span>`, class, text)
			}
		}
		if numbered {
			out.WriteString("</span>")
		}
	}
	return out.String() + "</code></pre>"
}

// tokens returns code in pieces that add up to it exactly.
func (p *page) tokens(language, code string) (tokens []chroma.Token) {
	rest := code
	if languages()[language] && p.coloured+len(code) <= maxColoured && p.colourTime < maxColourTime {
		began := time.Now()
		p.coloured += len(code)
		tokens, rest = lex(lexers.Get(language), code, began.Add(maxColourTime-p.colourTime))
		p.colourTime += time.Since(began)
	}
	return append(tokens, chroma.Token{Type: chroma.Text, Value: rest})
}

// lex returns the tokens that it finds before a deadline, and the code that is left.
func lex(lexer chroma.Lexer, code string, deadline time.Time) (tokens []chroma.Token, rest string) {
	rest = code
	defer func() { _ = recover() }() // chroma panics when a match takes too long
	all, err := lexer.Tokenise(nil, code)
	if err != nil {
		return nil, code
	}
	for token := range all {
		after, fits := strings.CutPrefix(rest, token.Value)
		if !fits || time.Now().After(deadline) {
			break
		}
		tokens, rest = append(tokens, token), after
	}
	return tokens, rest
}

func classOf(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Comment):
		return "md-comment"
	case t.InCategory(chroma.Keyword), t == chroma.NameTag, t == chroma.OperatorWord:
		return "md-keyword"
	case t.InSubCategory(chroma.LiteralString), t == chroma.GenericInserted:
		return "md-string"
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameConstant:
		return "md-number"
	case t.InSubCategory(chroma.NameFunction), t.InSubCategory(chroma.NameBuiltin), t == chroma.NameClass, t == chroma.NameAttribute, t == chroma.GenericHeading:
		return "md-name"
	case t == chroma.GenericDeleted:
		return "md-removed"
	}
	return ""
}
