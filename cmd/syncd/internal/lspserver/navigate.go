package lspserver

import (
	"cmp"
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/syncd/syncd/engine"
)

func (c *call) definition(ctx context.Context, p *protocol.DefinitionParams) (any, error) {
	subject, err := ask[engine.Subject](ctx, c, "subject", p.TextDocument.URI, p.Position)
	if err != nil || subject.Target == nil {
		return nil, err
	}
	return protocol.LocationSlice{c.atlas().location(*subject.Target)}, nil
}

func (c *call) hover(ctx context.Context, p *protocol.HoverParams) (any, error) {
	subject, err := ask[engine.Subject](ctx, c, "subject", p.TextDocument.URI, p.Position)
	if err != nil || subject.Target == nil {
		return nil, err
	}
	content := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: cmp.Or(subject.Excerpt, subject.Target.Path)}
	if c.editor.showsMarkdown && subject.Excerpt != "" {
		content.Kind = protocol.MarkupKindMarkdown
	}
	return &protocol.Hover{Contents: content, Range: new(rangeOf(subject.Extent))}, nil
}

func (c *call) references(ctx context.Context, p *protocol.ReferenceParams) (any, error) {
	found, err := ask[engine.ReferenceList](ctx, c, "references", p.TextDocument.URI, p.Position)
	if err != nil {
		return nil, err
	}
	if found.Stale {
		c.warn("the index is catching up, so some references may be missing")
	}
	atlas, locations := c.atlas(), protocol.LocationSlice{}
	if p.Context.IncludeDeclaration && found.Declared != nil {
		locations = append(locations, atlas.location(*found.Declared))
	}
	for _, l := range found.References {
		locations = append(locations, atlas.location(l))
	}
	return locations, nil
}

func (c *call) documentSymbols(ctx context.Context, p *protocol.DocumentSymbolParams) (any, error) {
	found, err := ask[engine.Inspection](ctx, c, "inspect", p.TextDocument.URI, protocol.Position{})
	if err != nil {
		return nil, err
	}
	if c.editor.nestsSymbols {
		return nested(found.Outline), nil
	}
	flat := protocol.SymbolInformationSlice{}
	for _, h := range found.Outline {
		flat = append(flat, symbol(headingName(h), protocol.SymbolKindString, protocol.Location{URI: p.TextDocument.URI, Range: rangeOf(h.Section)}))
	}
	return flat, nil
}

// headingName is never empty, which the protocol forbids.
func headingName(h engine.OutlineItem) string { return cmp.Or(h.Text, strings.Repeat("#", h.Level)) }

// nested puts each heading under the one whose section holds it.
func nested(outline []engine.OutlineItem) protocol.DocumentSymbolSlice {
	symbols := protocol.DocumentSymbolSlice{}
	for len(outline) > 0 {
		h, next := outline[0], 1
		for next < len(outline) && !isBefore(h.Section.End, outline[next].Section.End) {
			next++
		}
		symbols = append(symbols, protocol.DocumentSymbol{
			Name: headingName(h), Kind: protocol.SymbolKindString,
			Range: rangeOf(h.Section), SelectionRange: rangeOf(h.Extent), Children: nested(outline[1:next]),
		})
		outline = outline[next:]
	}
	return symbols
}

func isBefore(a, b engine.Position) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }

func (c *call) workspaceSymbols(ctx context.Context, p *protocol.WorkspaceSymbolParams) (any, error) {
	if err := c.reach(ctx); err != nil {
		return nil, err
	}
	req := engine.SymbolsRequest{Query: p.Query, Unit: c.editor.unit, Unsaved: c.texts(func(b buffer) bool { return !b.saved })}
	var found engine.SymbolList
	if err := c.send(ctx, bufferRoute("symbols", req), &found); err != nil {
		return nil, err
	}
	atlas, symbols := c.atlas(), protocol.SymbolInformationSlice{}
	for _, s := range found.Symbols {
		item := symbol(s.Name, protocol.SymbolKindFile, atlas.location(s.Place))
		if item.ContainerName = &s.Place.Path; s.Kind == "heading" {
			item.Kind = protocol.SymbolKindString
		}
		symbols = append(symbols, item)
	}
	return symbols, nil
}

func symbol(name string, kind protocol.SymbolKind, at protocol.Location) protocol.SymbolInformation {
	return protocol.SymbolInformation{BaseSymbolInformation: protocol.BaseSymbolInformation{Name: name, Kind: kind}, Location: at}
}
