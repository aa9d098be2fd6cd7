package note

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// ParseCanvas reads a JSON Canvas. Its Text is the JSON as it is, and its Links
// are the file nodes, the groups' backgrounds and the links in text nodes.
func ParseCanvas(data []byte) *Note {
	p := newParser(data)
	p.note.Canvas = true
	c := canvasReader{parser: p, decoder: json.NewDecoder(strings.NewReader(p.text)), visible: []byte(p.text)}
	for i, b := range c.visible {
		if !isLineEnd(b) {
			c.visible[i] = ' '
		}
	}
	if err := c.read(); err != nil && strings.TrimSpace(p.text) != "" {
		p.problem("unreadable", p.lines.at(c.offset()), fmt.Sprintf("the canvas is not valid (%v), so it is searched as plain text", err))
		c.visible = []byte(p.text)
	}
	p.note.canvasText = string(c.visible)
	p.sortLinks()
	return p.note
}

// CardTags returns the #tags in a canvas's text cards. They are not among its Tags, as
// a canvas has none, but a renaming should reach them.
func CardTags(canvas *Note) (tags []Tag) {
	p := textParser(&Note{Text: canvas.Text})
	c := canvasReader{parser: p, decoder: json.NewDecoder(strings.NewReader(p.text)), visible: []byte(p.text)}
	c.onCard = func(q quoted) {
		inner := textParser(&Note{Text: q.value})
		inner.body(1)
		place := q.align(p.text)
		for _, tag := range inner.note.BodyTags {
			if place != nil {
				tags = append(tags, Tag{Name: tag.Name, Line: p.lines.at(q.start), Span: place(tag.Span)})
			}
		}
	}
	_ = c.read() // the cards before a fault count, as their links do
	return tags
}

// SearchText returns the text to search. For a canvas it is as long as Text and
// has the same lines, but is blank apart from what its nodes and edges say.
func (n *Note) SearchText() string {
	if n.Canvas {
		return n.canvasText
	}
	return n.Text
}

type canvasReader struct {
	*parser
	decoder *json.Decoder
	base    int // where the decoder's input starts in the text
	visible []byte
	onCard  func(text quoted) // or nil
}

func (c *canvasReader) offset() int { return c.base + int(c.decoder.InputOffset()) }

func (c *canvasReader) read() error {
	err := c.object(func(key string) error {
		if key == "nodes" {
			return c.each('[', c.node)
		}
		var raw json.RawMessage
		err := c.decoder.Decode(&raw)
		if err == nil && key == "edges" {
			edges := *c
			edges.decoder, edges.base = json.NewDecoder(bytes.NewReader(raw)), c.offset()-len(raw)
			_ = edges.each('[', edges.edge) // edges of another shape have no labels, and spoil no card
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := c.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows its end")
	}
	return nil
}

// each calls read for each member of the array or object that comes next.
func (c *canvasReader) each(open json.Delim, read func() error) error {
	if token, err := c.decoder.Token(); err != nil {
		return err
	} else if token != open {
		return fmt.Errorf("expected %q", open)
	}
	for c.decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := c.decoder.Token()
	return err
}

func (c *canvasReader) object(read func(key string) error) error {
	return c.each('{', func() error {
		token, err := c.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return read(key)
	})
}

// texts calls read for each string in the object that comes next, with the span
// between its quotes.
func (c *canvasReader) texts(read func(key string, q quoted, span Span)) error {
	return c.object(func(key string) error {
		var raw json.RawMessage
		if err := c.decoder.Decode(&raw); err != nil || raw[0] != '"' {
			return err
		}
		span := Span{c.offset() - len(raw) + 1, c.offset() - 1}
		q := quoted{start: span.Start, quote: '"'}
		if err := json.Unmarshal(raw, &q.value); err != nil {
			return err
		}
		read(key, q, span)
		return nil
	})
}

func (c *canvasReader) node() error {
	var file, background destination
	err := c.texts(func(key string, q quoted, span Span) {
		switch key {
		case "text":
			c.show(span)
			c.addLinksIn(q, "", func(inner *parser) { inner.body(1) })
			if c.onCard != nil {
				c.onCard(q)
			}
		case "file":
			c.show(span)
			file.target, file.span = q.value, span
		case "background":
			if !strings.Contains(q.value, "://") && !strings.HasPrefix(q.value, "data:") {
				c.show(span)
				background.target, background.span = q.value, span
			}
		case "subpath":
			var marked bool
			if file.anchor, marked = strings.CutPrefix(q.value, "#"); marked {
				_, size := q.next(span.of(c.text))
				span.Start += size
			}
			file.anchorSpan = span
		case "label", "url":
			c.show(span)
		}
	})
	for _, to := range [...]destination{file, background} {
		if to.target != "" {
			c.addLink(CanvasFile, to, "", to.span, true)
		}
	}
	return err
}

func (c *canvasReader) edge() error {
	return c.texts(func(key string, _ quoted, span Span) {
		if key == "label" {
			c.show(span)
		}
	})
}

// show makes a JSON string visible, with its escapes decoded. Each word starts
// where its spelling does, and what escapes took more is blank after it.
func (c *canvasReader) show(span Span) {
	q := quoted{quote: '"'}
	for at, to := span.Start, span.Start; at < span.End; {
		r, size := q.next(c.text[at:span.End])
		if at += size; r <= ' ' {
			to = at
		} else {
			to += utf8.EncodeRune(c.visible[to:], r)
		}
	}
}
