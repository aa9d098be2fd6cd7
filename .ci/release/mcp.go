package main

import (
	"encoding/json"
	"fmt"
)

// mcpAPI holds each tool, resource, template and prompt, by its kind and name.
type mcpAPI map[string]offer

type offer struct {
	Arguments *schema `json:"arguments,omitempty"`
	Result    *schema `json:"result,omitempty"`
	MediaType string  `json:"mediaType,omitempty"`
	ReadOnly  bool    `json:"readOnly,omitempty"` // clients run such a tool without asking
}

// mcpListing is a page of any of MCP's four lists.
type mcpListing struct {
	NextCursor string
	Tools      []struct {
		Name                      string
		InputSchema, OutputSchema *schema
		Annotations               struct{ ReadOnlyHint bool }
	}
	Resources         []struct{ URI, MimeType string }
	ResourceTemplates []struct{ URITemplate, MimeType string }
	Prompts           []struct {
		Name      string
		Arguments []struct {
			Name     string
			Required bool
		}
	}
}

func readMCP(d *daemon) (mcpAPI, error) {
	hello := `{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "release", "version": "1"}}`
	if err := d.rpc("initialize", json.RawMessage(hello), &struct{}{}); err != nil {
		return nil, err
	}
	if err := d.call("POST", "/mcp", json.RawMessage(`{"jsonrpc": "2.0", "method": "notifications/initialized"}`), nil); err != nil {
		return nil, err
	}
	api := mcpAPI{}
	for _, method := range []string{"tools/list", "resources/list", "resources/templates/list", "prompts/list"} {
		for params := map[string]string{}; ; {
			var page mcpListing
			if err := d.rpc(method, params, &page); err != nil {
				return nil, err
			}
			api.add(page)
			if page.NextCursor == "" {
				break
			}
			params["cursor"] = page.NextCursor
		}
	}
	return api, nil
}

func (api mcpAPI) add(page mcpListing) {
	for _, t := range page.Tools {
		api["tool "+t.Name] = offer{Arguments: t.InputSchema, Result: t.OutputSchema, ReadOnly: t.Annotations.ReadOnlyHint}
	}
	for _, r := range page.Resources {
		api["resource "+r.URI] = offer{MediaType: r.MimeType}
	}
	for _, r := range page.ResourceTemplates {
		api["template "+r.URITemplate] = offer{MediaType: r.MimeType}
	}
	for _, p := range page.Prompts {
		arguments := &schema{Properties: map[string]*schema{}}
		for _, a := range p.Arguments {
			arguments.Properties[a.Name] = &schema{}
			if a.Required {
				arguments.Required = append(arguments.Required, a.Name)
			}
		}
		api["prompt "+p.Name] = offer{Arguments: arguments}
	}
}

func (d *daemon) rpc(method string, params, result any) error {
	call := struct {
		Version string `json:"jsonrpc"`
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  any    `json:"params"`
	}{Version: "2.0", ID: 1, Method: method, Params: params}
	var answer struct{ Result, Error json.RawMessage }
	if err := d.call("POST", "/mcp", call, &answer); err != nil {
		return err
	}
	if answer.Error != nil {
		return fmt.Errorf("MCP %s: %s", method, answer.Error)
	}
	return json.Unmarshal(answer.Result, result)
}

func compareMCP(found *breaks, old, current mcpAPI) {
	eachKept(found, "MCP ", old, current, func(where string, was, is offer) {
		schemaComparison{found: found, direction: request}.compare(where, was.Arguments, is.Arguments)
		schemaComparison{found: found, direction: reply}.compare(where+" result", was.Result, is.Result)
		if was.ReadOnly && !is.ReadOnly {
			found.add(where, "no longer read-only")
		}
		if was.MediaType != "" && was.MediaType != is.MediaType {
			found.add(where, "media type changed from %q to %q", was.MediaType, is.MediaType)
		}
	})
}
