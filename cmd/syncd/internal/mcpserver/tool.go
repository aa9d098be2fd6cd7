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
	addsOnce        // adds something; a second call adds no more
	adds            // adds something each time
	replaces        // may replace or remove something
)

type tool struct {
	name, about string
	effect      effect
	schema      func() *jsonschema.Schema
	run         func(*call, []byte) (reply, error)
	// prepare, if set, may change a call's arguments, refuse it, or add a notice to its reply.
	prepare func(*call, tool, arguments) (notice string, err error)
}

func define[Args any](name string, e effect, about string, run func(*call, Args) (reply, error)) tool {
	return tool{name: name, about: about, effect: e, schema: schemaOf[Args], run: runner(run)}
}

func runner[Args any](run func(*call, Args) (reply, error)) func(*call, []byte) (reply, error) {
	return func(c *call, raw []byte) (reply, error) {
		var args Args
		if err := json.Unmarshal(raw, &args); err != nil {
			return reply{}, invalid("cannot read the arguments: %v", err)
		}
		return run(c, args)
	}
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
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.effect == reads, IdempotentHint: t.effect <= addsOnce, OpenWorldHint: new(false)}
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
		format := strings.ToLower(args.text("output_format"))
		asJSON := format == "json" || format == "" && t.name == "build_context"
		r, err := c.use(t, schema, args)
		if err != nil {
			r, result = reply{}, failure(err, asJSON)
		} else {
			result = r.result(asJSON, args.ignored)
		}
		addNotices(result, c.notices(args.text("agent_name")))
		r.finish(result)
		return result, nil
	}
}

// use runs a tool, once its arguments have been read.
func (c *call) use(t tool, schema *jsonschema.Schema, args arguments) (r reply, err error) {
	if c.identity.Owner {
		c.server.book.Touch(cmp.Or(args.text("agent_name"), c.ownAgent("")))
	} else {
		c.server.book.Touch(c.identity.Caller.Name)
	}
	if err := c.useProjectID(args, schema); err != nil {
		return r, err
	}
	notice := ""
	if t.prepare != nil {
		if notice, err = t.prepare(c, t, args); err != nil {
			return r, err
		}
	}
	if t.effect == reads && schema.Properties["project"] != nil {
		c.awaitScan(args.text("project"))
	}
	if t.mayReplace(args) {
		if err := args.understood(t.name, schema); err != nil {
			return r, err
		}
	}
	r, err = t.run(c, marshal(args.values))
	if c.proposed != nil {
		if err != nil { // it went on to read what it had not made
			r, err = reply{data: outcomeOf(*c.proposed)}, nil
		}
		r = r.asProposed(*c.proposed)
	}
	r.notice = strings.TrimSpace(r.notice + " " + notice)
	return r, err
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
