package note

import "strings"

// cursor is a place in one line. It counts columns as well as bytes, because a
// container may take only a part of a tab.
type cursor struct {
	src              string // the text up to the end of the line
	at, column       int
	next, nextColumn int // the first character from at on that is not blank
}

func (c *cursor) findText() {
	c.next, c.nextColumn = c.at, c.column
	for ; c.next < len(c.src) && isBlank(c.src[c.next]); c.next++ {
		c.nextColumn++
		if c.src[c.next] == '\t' {
			c.nextColumn = (c.nextColumn + 3) &^ 3
		}
	}
}

func (c *cursor) blank() bool  { return c.next == len(c.src) }
func (c *cursor) indent() int  { return c.nextColumn - c.column }
func (c *cursor) rest() string { return c.src[c.next:] }

// passColumns moves over up to n columns of the indent.
func (c *cursor) passColumns(n int) {
	for ; n > 0 && c.at < c.next; n-- {
		c.column++
		if c.src[c.at] == ' ' || c.column%4 == 0 {
			c.at++
		}
	}
}

func (c *cursor) passMarker(width int) {
	c.at, c.column = c.next+width, c.nextColumn+width
	c.findText()
}

func (c *cursor) passQuoteMarker() {
	c.passMarker(1)
	c.passColumns(1)
}

// passListMarker moves to an item's content, and returns how far that is indented.
func (c *cursor) passListMarker(width int) int {
	indent := c.indent() + width
	c.passMarker(width)
	gap := c.indent()
	if c.blank() || gap > 4 {
		gap = 1
	}
	c.passColumns(gap)
	return indent + gap
}

// listMarker returns the width of the list marker that s starts with, or 0. To
// interrupt a paragraph, an item must have text, and the number 1 if any.
func listMarker(s string, interrupts bool) int {
	width := 0
	for width < len(s) && width < 9 && isDigit(s[width]) {
		width++
	}
	switch {
	case width == 0 && (s[0] == '-' || s[0] == '*' || s[0] == '+'):
	case width > 0 && width < len(s) && (s[width] == '.' || s[width] == ')'):
		if interrupts && strings.TrimLeft(s[:width], "0") != "1" {
			return 0
		}
	default:
		return 0
	}
	width++
	if width < len(s) && !isBlank(s[width]) || interrupts && skipBlanks(s, width) == len(s) {
		return 0
	}
	return width
}

// footnoteMarker returns the width of the "[^label]:" that s starts with, or 0.
func footnoteMarker(s string) int {
	if !strings.HasPrefix(s, "[^") {
		return 0
	}
	if end := labelEnd(s, 0); end > len("[^]") && strings.HasPrefix(s[end:], ":") {
		return end + 1
	}
	return 0
}
