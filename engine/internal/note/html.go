package note

import "strings"

// htmlKind tells how a block of HTML ends. These are CommonMark's seven kinds,
// with the last two as one.
type htmlKind uint8

const (
	notHTML  htmlKind = iota
	htmlCode          // pre, script, style or textarea
	htmlComment
	htmlInstruction
	htmlDeclaration
	htmlData
	htmlElement
)

const (
	codeElements  = " pre script style textarea "
	blockElements = " address article aside base basefont blockquote body caption center col colgroup dd details dialog" +
		" dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html iframe" +
		" legend li link main menu menuitem nav noframes ol optgroup option p param search section summary table tbody td" +
		" tfoot th thead title tr track ul "
)

// htmlStart returns the kind of HTML block that a line starts.
func htmlStart(line string, inParagraph bool) htmlKind {
	switch {
	case strings.HasPrefix(line, "<!--"):
		return htmlComment
	case strings.HasPrefix(line, "<?"):
		return htmlInstruction
	case strings.HasPrefix(line, "<![CDATA["):
		return htmlData
	case len(line) > 2 && line[1] == '!' && isLetter(line[2]):
		return htmlDeclaration
	}
	tag, closing := strings.CutPrefix(line[1:], "/")
	n := elementName(tag)
	if n == 0 {
		return notHTML
	}
	if rest := tag[n:]; rest == "" || isBlank(rest[0]) || rest[0] == '>' || strings.HasPrefix(rest, "/>") {
		element := " " + strings.ToLower(tag[:n]) + " "
		if !closing && strings.Contains(codeElements, element) {
			return htmlCode
		}
		if strings.Contains(blockElements, element) {
			return htmlElement
		}
	}
	if n := tagEnd(line, 0, 0, nil); !inParagraph && n > 0 && skipBlanks(line, n) == len(line) {
		return htmlElement
	}
	return notHTML
}

func (k htmlKind) endsAtBlank() bool { return k == htmlElement }

func (k htmlKind) endsIn(line string) bool { return k.end(line) >= 0 }

// end returns the offset after the mark that ends a block of this kind, or -1.
func (k htmlKind) end(s string) int {
	mark := ""
	switch k {
	case htmlCode:
		return codeElementEnd(s)
	case htmlComment:
		mark = "-->"
	case htmlInstruction:
		mark = "?>"
	case htmlDeclaration:
		mark = ">"
	case htmlData:
		mark = "]]>"
	default:
		return -1
	}
	if i := strings.Index(s, mark); i >= 0 {
		return i + len(mark)
	}
	return -1
}

func codeElementEnd(s string) int {
	for at := 0; ; {
		i := strings.Index(s[at:], "</")
		if i < 0 {
			return -1
		}
		at += i + 2
		end := at + elementName(s[at:])
		if end > at && strings.HasPrefix(s[end:], ">") && strings.Contains(codeElements, " "+strings.ToLower(s[at:end])+" ") {
			return end + 1
		}
	}
}

// visible returns the part of a block in which links and tags count: all of an
// ordinary element, and of code or a comment only what follows its end.
func (k htmlKind) visible(text string, block Span) Span {
	if k == htmlElement {
		return block
	}
	if end := k.end(block.of(text)); end >= 0 {
		return Span{block.Start + end, block.End}
	}
	return Span{}
}

// elementName returns the length of the element's name that s starts with.
func elementName(s string) int {
	n := 0
	for n < len(s) && (isLetter(s[n]) || n > 0 && (isDigit(s[n]) || s[n] == '-')) {
		n++
	}
	return n
}

// autolink returns the length of the "<scheme:…>" at the start of s, or 0.
func autolink(s string) int {
	if hasScheme(s[1:]) {
		if i := strings.IndexAny(s[1:], "<> \t\r\n"); i >= 0 && s[1+i] == '>' {
			return i + 2
		}
	}
	return 0
}
