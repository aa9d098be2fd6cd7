package note

import "strings"

// startLeaf takes the line if it starts a leaf other than a paragraph, or turns
// the open paragraph into a heading or a table.
func (b *blockScanner) startLeaf(depth int, interrupts bool) bool {
	rest := b.rest()
	switch c := rest[0]; c {
	case '#':
		return b.startHeading(depth)
	case '`', '~':
		n := run(rest, c)
		if n < 3 || c == '`' && strings.IndexByte(rest[n:], c) >= 0 {
			return false
		}
		b.openLeaf(depth, fencedCode)
		b.leaf.fence = rest[:n]
		return true
	case '$':
		return b.startMath(depth)
	case '<':
		kind := htmlStart(rest, b.leaf.kind == paragraph)
		if kind == notHTML {
			return false
		}
		b.openLeaf(depth, htmlBlock)
		if b.leaf.html = kind; kind.endsIn(rest) {
			b.closeLeaf()
		}
		return true
	case '=', '-', '*', '_', '|', ':':
		if interrupts && (b.underline() || b.startTable()) {
			return true
		}
		if isRule(rest) {
			b.openLeaf(depth, noLeaf)
			return true
		}
	}
	return false
}

func (b *blockScanner) openLeaf(depth int, kind leafKind) {
	b.closeTo(depth)
	b.leaf = leaf{kind: kind, first: b.line, item: b.fill(), text: Span{Start: b.next}, dollarsEnd: b.next}
	b.extendLeaf()
}

func (b *blockScanner) extendLeaf() {
	b.leaf.last, b.leaf.lastStart, b.leaf.text.End = b.line, b.next, len(b.src)
	b.lastFilled = b.line
}

func (b *blockScanner) closeLeaf() {
	l := &b.leaf
	switch l.kind {
	case noLeaf:
		return
	case paragraph:
		if b.takeDefinitions() {
			b.addInline(l.text, l.item)
			b.addParagraph()
		}
	case table:
		b.addBlock(l.first, l.last, b.endingID(l.text))
	case mathBlock:
		b.addMathBlock(l.text)
		b.addBlock(l.first, l.last, "")
	case htmlBlock:
		b.addInline(l.html.visible(b.text, l.text), false)
		fallthrough
	default:
		b.addBlock(l.first, l.last, "")
	}
	l.kind = noLeaf
}

func (b *blockScanner) addInline(s Span, item bool) { b.keepInline(inline{Span: s, item: item}) }

func (b *blockScanner) addRow(s Span) { b.keepInline(inline{Span: s, row: true}) }

func (b *blockScanner) keepInline(in inline) {
	// Every link, tag, task, observation, field and comment has one of these.
	text := in.of(b.text)
	has := func(c byte) bool { return strings.IndexByte(text, c) >= 0 }
	if b.markup != nil || has('[') || has('#') || has('<') || has('%') || strings.Contains(text, "::") {
		in.quotes = uint8(b.quotes)
		b.inlines = append(roomy(b.inlines, in.Start, len(b.text)), in)
	}
}

// takeDefinitions moves the reference definitions that the open paragraph
// starts with out of it, and reports whether any text is left.
func (b *blockScanner) takeDefinitions() bool {
	l := &b.leaf
	for !l.text.empty() && b.text[l.text.Start] == '[' {
		end := b.definition(l.text)
		if end == 0 {
			break
		}
		l.text.Start = skipSpace(b.text[:l.text.End], end)
		l.first, l.item = b.lines.at(l.text.Start), false
	}
	return !l.text.empty()
}

func (b *blockScanner) startHeading(depth int) bool {
	rest := b.rest()
	level := run(rest, '#')
	if level > 6 || level < len(rest) && !isBlank(rest[level]) {
		return false
	}
	text := Span{b.next + level, len(b.src)}.trim(b.text)
	if open := strings.TrimRight(text.of(b.text), "#"); open == "" || isBlank(open[len(open)-1]) {
		text = Span{text.Start, text.Start + len(open)}.trim(b.text)
	}
	b.openLeaf(depth, noLeaf)
	b.addHeading(level, text, b.line)
	return true
}

// underline turns the open paragraph into a heading if the line underlines it.
func (b *blockScanner) underline() bool {
	rest := b.rest()
	level := 1 + strings.IndexByte("=-", rest[0])
	if level == 0 || skipBlanks(rest, run(rest, rest[0])) < len(rest) {
		return false
	}
	if !b.takeDefinitions() {
		return false
	}
	b.leaf.kind, b.lastFilled = noLeaf, b.line
	b.addHeading(level, b.leaf.text.trim(b.text), b.leaf.first)
	return true
}

func isRule(s string) bool {
	marks := 0
	for i := range len(s) {
		if s[i] == s[0] {
			marks++
		} else if !isBlank(s[i]) {
			return false
		}
	}
	return marks >= 3 && (s[0] == '-' || s[0] == '*' || s[0] == '_')
}

// startMath opens a block at a "$$" that is closed on a later line.
func (b *blockScanner) startMath(depth int) bool {
	rest := b.rest()
	if !strings.HasPrefix(rest, "$$") || strings.Contains(rest[2:], "$$") {
		return false
	}
	if b.lastMath == 0 {
		b.lastMath = strings.LastIndex(b.text, "$$")
	}
	if b.lastMath < len(b.src) {
		return false
	}
	if l := &b.leaf; l.kind == paragraph {
		l.dollars += strings.Count(b.text[l.dollarsEnd:b.next], "$$")
		if l.dollarsEnd = b.next; l.dollars%2 == 1 {
			return false // it closes math that began within the paragraph
		}
	}
	b.openLeaf(depth, mathBlock)
	return true
}

// startTable makes the open paragraph's last line the header of a table, if
// this line is the row of dashes that fits it.
func (b *blockScanner) startTable() bool {
	l := &b.leaf
	header := Span{l.lastStart, l.text.End}
	if n := delimiterCells(b.rest()); n == 0 || l.text.empty() || n != countCells(header.of(b.text)) {
		return false
	}
	if l.first < l.last {
		l.last--
		l.text.End = b.lines.content(b.text, l.last).End
		b.closeLeaf()
	}
	b.leaf = leaf{kind: table, first: b.line - 1, text: header}
	b.addRow(header)
	b.extendLeaf()
	return true
}

func trimRow(row string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimRight(row, " \t"), "|"), "|")
}

// delimiterCells returns the number of cells in a row such as "|---|:-:|", or 0.
func delimiterCells(row string) int {
	if strings.HasPrefix(row, "- ") || strings.IndexByte(row, '|') < 0 {
		return 0
	}
	cells := 0
	for cell := range strings.SplitSeq(trimRow(row), "|") {
		cell = strings.TrimSuffix(strings.TrimPrefix(strings.Trim(cell, " \t"), ":"), ":")
		if cell == "" || run(cell, '-') < len(cell) {
			return 0
		}
		cells++
	}
	return cells
}

func countCells(row string) int {
	row = trimRow(row)
	return 1 + strings.Count(row, "|") - strings.Count(row, `\|`)
}
