package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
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

func define[Args any](name string, e effect, about string, run func(*call, Args) (reply, error)) tool {
	return tool{name, about, e, schemaOf[Args], func(c *call, raw []byte) (reply, error) {
		var args Args
		if err := json.Unmarshal(raw, &args); err != nil {
			return reply{}, invalid("cannot read the arguments: %v", err)
		}
		return run(c, args)
	}}
}

// undescribed leaves out the descriptions of a tool's arguments, which another tool gives.
func (t tool) undescribed() tool {
	described := t.schema
	t.schema = func() *jsonschema.Schema {
		schema := described()
		for _, p := range schema.Properties {
			p.Description = ""
		}
		return schema
	}
	return t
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
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.effect == reads, IdempotentHint: t.effect <= settles, OpenWorldHint: new(false)}
	if t.effect != reads { // of a read it says nothing
		hints.DestructiveHint = new(t.effect == replaces)
	}
	input := t.schema()
	return &mcp.Tool{Name: t.name, Description: t.about, InputSchema: input, OutputSchema: t.outputSchema(input), Annotations: hints}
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
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		c := s.newCall(ctx, req.Extra)
		defer context.AfterFunc(c.wanted, cancel)()
		if client := req.ClientInfo(); client != nil {
			c.client = client.Name
		}
		args, err := readArguments(t.name, schema, req.Params.Arguments)
		if err != nil {
			return failure(err, false), nil
		}
		defer func() {
			if result != nil {
				addNotices(result, c.notices(args.text("agent_name")))
				if len(result.Content) > 1 { // clients that find structured content drop the image
					result.StructuredContent = nil
				}
			}
		}()
		if c.identity.Owner {
			s.book.Touch(cmp.Or(args.text("agent_name"), c.ownAgent("")))
		} else {
			s.book.Touch(c.identity.Caller.Name)
		}
		format := strings.ToLower(args.text("output_format"))
		asJSON := format == "json" || format == "" && t.name == "build_context"
		if err := c.useProjectID(args, schema); err != nil {
			return failure(err, asJSON), nil
		}
		if t.effect == reads && schema.Properties["project"] != nil {
			c.awaitScan(args.text("project"))
		}
		if t.mayReplace(args) {
			if err := args.understood(t.name, schema); err != nil {
				return failure(err, asJSON), nil
			}
		}
		r, err := t.run(c, marshal(args.values))
		if err != nil {
			return failure(err, asJSON), nil
		}
		return r.result(asJSON, args.ignored), nil
	}
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
