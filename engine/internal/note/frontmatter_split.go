package note

import (
	"bufio"
	"errors"
	"strings"
	"sync"

	"github.com/adrg/frontmatter"
)

// A block is frontmatter, split from its note.
type block struct {
	data    []byte // what is between the fences
	closing int    // the line of the closing fence
}

// findBlock returns the frontmatter of a note whose first line is fence.
//
// adrg/frontmatter finds and splits it. Only where the library would be wrong
// are the lines searched here:
//
//   - It ends the block at an indented fence, which is text inside a value.
//   - It takes only LF for a line end, and a note may have CR.
//   - It copies all that it reads, so it is given no more than frontmatter may hold.
func (p *parser) findBlock(fence string) (block, bool) {
	head := p.text[:min(len(p.text), MaxFrontmatter)]
	data, found := splitBlock(head, fence)
	if found {
		// The library gives no offsets, so they follow from the block's length.
		end := p.lines.span(1, 1).End + len(data)
		closing := p.lines.at(end)
		if closing > 1 && p.isFence(closing, fence) && !hasLoneReturn(p.text[:p.lines.span(closing, closing).End]) {
			return block{data: data, closing: closing}, true
		}
	} else if len(head) == len(p.text) && !hasLoneReturn(head) {
		return block{}, false
	}
	for closing := 2; closing <= p.lines.count(); closing++ {
		if p.isFence(closing, fence) {
			return block{data: []byte(p.lines.span(2, closing-1).of(p.text)), closing: closing}, true
		}
	}
	return block{}, false
}

// isFence reports whether a line holds fence, with nothing before it and only blanks after.
func (p *parser) isFence(line int, fence string) bool {
	s := p.lines.content(p.text, line).of(p.text)
	return strings.HasPrefix(s, fence) && skipBlanks(s, len(fence)) == len(s)
}

func hasLoneReturn(s string) bool { return strings.Count(s, "\r") > strings.Count(s, "\r\n") }

// buffers spares the library a new 4 KiB buffer for every note.
var buffers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// errSplit stops the library once it has the block. It would go on to copy the body.
var errSplit = errors.New("the frontmatter has been split off")

// splitBlock returns what the library finds between two fences at the top of text.
func splitBlock(text, fence string) (data []byte, found bool) {
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	defer buffer.Reset(nil)
	buffer.Reset(strings.NewReader(text))
	_, err := frontmatter.MustParse(buffer, &data, frontmatter.NewFormat(fence, fence, keepBlock))
	return data, errors.Is(err, errSplit)
}

func keepBlock(data []byte, into any) error {
	*into.(*[]byte) = data
	return errSplit
}
