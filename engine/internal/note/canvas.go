package note

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// ParseCanvas reads a JSON Canvas. Its Text is the JSON as it is, and its Links
// are the file nodes and the links in text nodes.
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

// SearchText returns the text to search. For a canvas it is as long as Text and
// has the same lines, but is blank apart from what its nodes say.
func (n *Note) SearchText() string {
	if n.Canvas {
		return n.canvasText
	}
	return n.Text
}

type canvasReader struct {
	*parser
	decoder *json.Decoder
	visible []byte
}

func (c *canvasReader) offset() int { return int(c.decoder.InputOffset()) }

func (c *canvasReader) read() error {
	err := c.object(func(key string) error {
		if key != "nodes" {
			return c.decoder.Decode(new(json.RawMessage))
		}
		return c.each('[', c.node)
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

func (c *canvasReader) node() error {
	var file Link
	err := c.object(func(key string) error {
		var raw json.RawMessage
		if err := c.decoder.Decode(&raw); err != nil || raw[0] != '"' {
			return err
		}
		span := Span{c.offset() - len(raw) + 1, c.offset() - 1}
		q := quoted{start: span.Start, quote: '"'}
		if err := json.Unmarshal(raw, &q.value); err != nil {
			return err
		}
		switch key {
		case "text":
			c.show(span)
			c.addLinksIn(q, "", func(inner *parser) { inner.body(1) })
		case "file":
			c.show(span)
			file.Target, file.Span = q.value, span
		case "subpath":
			file.Anchor = strings.TrimPrefix(q.value, "#")
		case "label", "url":
			c.show(span)
		}
		return nil
	})
	if file.Target != "" {
		file.Form, file.Type, file.Embed = CanvasFile, LinksTo, true
		file.Line, file.TargetSpan = c.lines.at(file.Span.Start), file.Span
		add(c.parser, &c.note.Links, file.Span.Start, file)
	}
	return err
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
