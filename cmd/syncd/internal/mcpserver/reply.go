package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A reply is a tool's structured content and its text. Without text, the text is the JSON.
//
// Some clients show a model only the structured content, so the text may say
// nothing that data does not. A remark that is no field of data goes in notice,
// which is added to both.
type reply struct {
	data   any
	text   string
	notice string
	image  *mcp.ImageContent
	exact  *string // if set, the whole text, which a program reads: notices come apart from it
}

// result also spells out, in the structured content, the flags that a model would overlook.
func (r reply) result(asJSON bool, ignored []string) *mcp.CallToolResult {
	if len(ignored) > 0 {
		r.notice = strings.TrimSpace(fmt.Sprintf("%s (Arguments that mean nothing here: %.500s)", r.notice, strings.Join(ignored, ", ")))
	}
	data := membersOf(r.data)
	data.addNotice(r.notice)
	if data.is("stale", "true") {
		data.addNotice(staleNotice)
	}
	if data.is("dry_run", "true") {
		data.addNotice(dryRunNotice)
	} else if data.is("indexed", "false") && data.get("revision") != nil {
		data.addNotice(unindexedNotice)
	}
	var page int
	if data.is("has_more", "true") && json.Unmarshal(data.get("current_page"), &page) == nil {
		data.addNotice(moreNotice(page))
	}
	structured := marshal(data)
	if r.exact != nil {
		r.text = data.text("notice")
	} else if asJSON || r.text == "" {
		r.text = string(structured)
	} else if r.notice != "" {
		r.text += "\n" + r.notice
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.text}}, StructuredContent: structured}
}

// finish adds what comes as it is, once the result has all its notices.
func (r reply) finish(result *mcp.CallToolResult) {
	if r.exact != nil {
		notices := result.Content[0].(*mcp.TextContent)
		result.Content = []mcp.Content{&mcp.TextContent{Text: *r.exact}}
		if notices.Text != "" {
			result.Content = append(result.Content, notices)
		}
	}
	if r.image != nil { // a client that finds structured content drops the image
		result.Content, result.StructuredContent = append(result.Content, r.image), nil
	}
}

// members are a JSON object's, in their order.
type members []member

type member struct {
	name  string
	value json.RawMessage
}

// membersOf returns the members of a value's JSON, or none if that is no object.
func membersOf(v any) (all members) {
	decoder := json.NewDecoder(bytes.NewReader(marshal(v)))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for decoder.More() { // it was just encoded, so it decodes
		name, _ := decoder.Token()
		m := member{name: name.(string)}
		_ = decoder.Decode(&m.value)
		all = append(all, m)
	}
	return all
}

func (all members) MarshalJSON() ([]byte, error) {
	parts := mapped(all, func(m member) []byte { return slices.Concat(marshal(m.name), []byte(":"), m.value) })
	return slices.Concat([]byte("{"), bytes.Join(parts, []byte(",")), []byte("}")), nil
}

func (all members) index(name string) int {
	return slices.IndexFunc(all, func(m member) bool { return m.name == name })
}

func (all members) get(name string) json.RawMessage {
	if i := all.index(name); i >= 0 {
		return all[i].value
	}
	return nil
}

func (all members) is(name, value string) bool { return string(all.get(name)) == value }

func (all members) text(name string) (s string) {
	_ = json.Unmarshal(all.get(name), &s) // "" if absent
	return s
}

func (all *members) set(name string, value any) {
	if i := all.index(name); i >= 0 {
		(*all)[i].value = marshal(value)
	} else {
		*all = append(*all, member{name, marshal(value)})
	}
}

func (all *members) addNotice(notice string) {
	if notice = strings.TrimSpace(notice); notice != "" {
		all.set("notice", strings.TrimSpace(all.text("notice")+" "+notice))
	}
}

// marshal leaves <, > and & as they are, since a model reads the text.
func marshal(v any) json.RawMessage {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(buf.Bytes())
}
