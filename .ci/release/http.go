package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// httpAPI is the OpenAPI document without its prose.
type httpAPI struct {
	routes  map[string]route // by method and path
	schemas map[string]*schema
}

type route struct {
	Security   *[]json.RawMessage `json:"security,omitempty"` // empty if it needs no token
	Parameters []parameter        `json:"parameters,omitempty"`
	Body       message            `json:"requestBody,omitzero"`
	Responses  map[string]message `json:"responses"`
}

type parameter struct {
	Name     string  `json:"name"`
	In       string  `json:"in"`
	Required bool    `json:"required,omitempty"`
	Explode  *bool   `json:"explode,omitempty"` // a list is repeated parameters, not one with commas
	Schema   *schema `json:"schema"`
}

// A message is a request's body or a reply.
type message struct {
	Required bool             `json:"required,omitempty"`
	Headers  map[string]value `json:"headers,omitempty"`
	Content  map[string]value `json:"content,omitempty"` // by media type
}

type value struct {
	Schema *schema `json:"schema,omitempty"`
}

func parseOpenAPI(data []byte) (httpAPI, error) {
	var document struct {
		Paths      map[string]map[string]route
		Components struct{ Schemas map[string]*schema }
	}
	err := json.Unmarshal(data, &document)
	api := httpAPI{routes: map[string]route{}, schemas: document.Components.Schemas}
	for path, methods := range document.Paths {
		for method, r := range methods {
			api.routes[strings.ToUpper(method)+" "+path] = r
		}
	}
	return api, err
}

func (r route) public() bool { return r.Security != nil && len(*r.Security) == 0 }

func (r route) parametersByName() map[string]parameter {
	named := map[string]parameter{}
	for _, p := range r.Parameters {
		if p.In == "header" {
			p.Name = strings.ToLower(p.Name)
		}
		named[p.In+" "+p.Name] = p
	}
	return named
}

func (p parameter) repeated() bool { return p.Explode == nil || *p.Explode }

// compareHTTP finds the requests that would be refused, and the replies that would be misread.
func compareHTTP(found *breaks, old, current httpAPI) {
	requests := schemaComparison{found: found, direction: request, old: old.schemas, current: current.schemas}
	replies := requests
	replies.direction = reply
	values := func(c schemaComparison, prefix string, was, is map[string]value) {
		eachKept(found, prefix, was, is, func(where string, was, is value) { c.compare(where, was.Schema, is.Schema) })
	}
	eachKept(found, "route ", old.routes, current.routes, func(where string, was, is route) {
		if was.public() && !is.public() {
			found.add(where, "newly needs a token")
		}
		had, has := was.parametersByName(), is.parametersByName()
		eachKept(found, where+" ", had, has, func(where string, was, is parameter) {
			if was.Schema != nil && slices.Contains(was.Schema.Type, "array") && was.repeated() != is.repeated() {
				found.add(where, "a list is written another way")
			}
			requests.compare(where, was.Schema, is.Schema)
		})
		for name, p := range has {
			if p.Required && !had[name].Required {
				found.add(where+" "+name, "newly required")
			}
		}
		if is.Body.Required && !was.Body.Required {
			found.add(where+" body", "newly required")
		}
		values(requests, where+" body ", was.Body.Content, is.Body.Content)

		statuses := maps.Clone(was.Responses)
		maps.DeleteFunc(statuses, func(status string, _ message) bool {
			_, kept := is.Responses[status]
			return !kept && status >= "400" // a route may stop failing
		})
		eachKept(found, where+" reply ", statuses, is.Responses, func(where string, was, is message) {
			values(replies, where+" header ", was.Headers, is.Headers)
			values(replies, where+" ", was.Content, is.Content)
		})
	})
}
