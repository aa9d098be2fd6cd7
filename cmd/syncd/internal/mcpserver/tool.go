package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/engine"
)

// An effect is the most that a tool can do.
type effect int

const (
	reads    effect = iota
	settles         // adds something; a second call adds no more
	adds            // adds something each time
	replaces        // may replace or remove something
)

type tool struct {
	name, about string
	effect      effect
	schema      func() *jsonschema.Schema
	run         func(*call, []byte) (reply, error)
}

// A reply is a tool's structured content and its text. Without text, the text is the JSON.
type reply struct {
	data  any
	text  string
	image *mcp.ImageContent
}

func define[Args any](name string, e effect, about string, run func(*call, Args) (reply, error)) tool {
	return tool{name, about, e, schemaOf[Args], func(c *call, raw []byte) (reply, error) {
		var args Args
		if err := json.Unmarshal(raw, &args); err != nil {
			return reply{}, invalid("cannot read the arguments: %v", err)
		}
		return run(c, args)
	}}
}

func tools() []tool {
	return slices.Concat(readTools(), writeTools(), searchTools(), contextTools(), listTools(), historyTools(), reservationTools())
}

// Repeatable reports whether calling a tool twice does no more than calling it once.
func Repeatable(name string) bool {
	return slices.ContainsFunc(tools(), func(t tool) bool { return t.name == name && t.effect <= settles })
}

// schemaOf keeps to plain single types, which is all that some models' APIs accept.
func schemaOf[Args any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[object](): {Type: "object"},
	}})
	if err != nil {
		panic(err) // a mistake in a struct of this package
	}
	schema.AdditionalProperties = nil
	for _, p := range schema.Properties {
		if len(p.Types) > 0 {
			p.Type, p.Types = p.Types[len(p.Types)-1], nil
		}
	}
	return schema
}

func (t tool) describe() *mcp.Tool {
	return &mcp.Tool{Name: t.name, Description: t.about, InputSchema: t.schema(), Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint:    t.effect == reads,
		IdempotentHint:  t.effect <= settles,
		DestructiveHint: new(t.effect == replaces),
		OpenWorldHint:   new(false),
	}}
}

// mayReplace reports whether this call could replace or remove something.
func (t tool) mayReplace(args arguments) bool {
	return t.effect == replaces && (t.name != "write_note" || string(args.values["overwrite"]) == "true")
}

func (s *Server) handle(t tool) mcp.ToolHandler {
	schema := t.schema()
	return func(ctx context.Context, req *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() { // the SDK runs tools outside net/http's recovery
			if r := recover(); r != nil {
				s.log.Error("a tool panicked", "tool", t.name, "panic", r, "stack", string(debug.Stack()))
				result = failure(fmt.Errorf("%s failed inside syncd; its log has the details", t.name), false)
			}
		}()
		from := originOf(req.Extra) // ctx is the session's, not this request's
		c := &call{from, engine.OnWait(ctx, from.identity.Park), s, req.Session}
		args, err := readArguments(schema, req.Params.Arguments)
		if err != nil {
			return failure(err, false), nil
		}
		defer func() {
			if result != nil {
				addNotices(result, c.notices(args.text("agent_name")))
			}
		}()
		if c.identity.Owner {
			s.book.Touch(cmp.Or(args.text("agent_name"), c.ownAgent("")))
		} else {
			s.book.Touch(c.identity.Caller.Name)
		}
		if t.effect == reads && schema.Properties["project"] != nil {
			c.awaitScan(args.text("project"))
		}
		format := strings.ToLower(args.text("output_format"))
		asJSON := format == "json" || format == "" && t.name == "build_context"
		if t.mayReplace(args) {
			if err := args.understood(t.name, schema); err != nil {
				return failure(err, asJSON), nil
			}
		}
		r, err := t.run(c, marshal(args.values))
		if err != nil {
			return failure(err, asJSON), nil
		}
		data := marshal(r.data)
		if asJSON || r.text == "" {
			r.text = string(data)
		} else if len(args.ignored) > 0 {
			r.text += "\n(Arguments that mean nothing here: " + strings.Join(args.ignored, ", ") + ")"
		}
		result = &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.text}}, StructuredContent: data}
		if r.image != nil {
			result.Content = append(result.Content, r.image)
		}
		return result, nil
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

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
