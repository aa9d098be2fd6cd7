package mcpserver

import (
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxSeveral is how many notes one call reads.
const maxSeveral = 20

// readSeveral reads each note as read_note would. They share twice the text limit of
// one, and a note that cannot be read is an item that says why.
func readSeveral(c *call, args readArgs) (reply, error) {
	ids := args.Identifiers
	if strings.TrimSpace(args.Identifier) != "" {
		ids = append([]string{args.Identifier}, ids...)
	}
	switch {
	case len(ids) > maxSeveral:
		return reply{}, invalid("identifiers names %d notes; read at most %d in one call", len(ids), maxSeveral)
	case args.Offset != 0:
		return reply{}, invalid("offset is a place in one note; give that note as identifier")
	}
	if _, err := c.open(args.Project); err != nil {
		return reply{}, err
	}
	var data struct {
		Notes []members `json:"notes"`
	}
	var texts []string
	bytesLeft := 2 * maxText
	for i, id := range ids {
		one := args
		one.Identifier, one.Identifiers, one.textLimit = id, nil, min(maxText, max(bytesLeft/(len(ids)-i), 1<<10))
		var result *mcp.CallToolResult
		if r, err := readNote(c, one); err != nil {
			result = failure(err, false)
		} else {
			result = r.result(false, nil)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		bytesLeft -= len(text)
		data.Notes = append(data.Notes, append(members{{"identifier", marshal(id)}}, membersOf(result.StructuredContent)...))
		texts = append(texts, "=== "+id+" ===\n"+text)
	}
	return reply{data: data, text: strings.Join(texts, "\n\n")}, nil
}
