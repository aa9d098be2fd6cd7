package lspserver

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/syncd/syncd/engine"
)

var completionKinds = map[string]protocol.CompletionItemKind{
	"note": protocol.CompletionItemKindFile, "file": protocol.CompletionItemKindFile,
	"heading": protocol.CompletionItemKindReference, "block": protocol.CompletionItemKindReference,
	"tag": protocol.CompletionItemKindKeyword, "property": protocol.CompletionItemKindProperty, "value": protocol.CompletionItemKindValue,
}

func (c *call) completion(ctx context.Context, p *protocol.CompletionParams) (any, error) {
	found, err := ask[engine.Completion](ctx, c, "complete", p.TextDocument.URI, p.Position)
	if err != nil {
		return nil, err
	}
	// The daemon ranks anew for each key, so no list with anything in it is complete.
	list := &protocol.CompletionList{IsIncomplete: len(found.Candidates) > 0 || found.Stale, Items: []protocol.CompletionItem{}}
	for i, candidate := range found.Candidates {
		filter := candidate.Label
		if !strings.HasPrefix(filter, found.Typed) { // or the editor would hide what the daemon matched
			filter = found.Typed + " " + filter
		}
		list.Items = append(list.Items, protocol.CompletionItem{
			Label: candidate.Label, Kind: completionKinds[candidate.Kind], Detail: protocol.NewOptional(candidate.Detail),
			SortText: protocol.NewOptional(fmt.Sprintf("%03d", i)), FilterText: protocol.NewOptional(filter),
			TextEdit: &protocol.TextEdit{Range: rangeOf(found.Extent), NewText: candidate.Text},
		})
	}
	return list, nil
}
