package httpapi

import (
	"io"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// unheededBy returns the preconditions that a route does not declare.
func unheededBy(op *huma.Operation) []string {
	return slices.DeleteFunc([]string{"If-Match", "If-None-Match", "If-Unmodified-Since"}, func(header string) bool {
		return slices.ContainsFunc(op.Parameters, func(p *huma.Param) bool { return p.In == "header" && p.Name == header })
	})
}

// refuseUnread refuses a precondition or a body that the route would go ahead
// without reading. Either may have been meant to stop it.
func (r *route) refuseUnread(req *http.Request) error {
	for _, header := range r.unheeded {
		if _, given := req.Header[header]; given {
			return badRequest("%s does not take %s, and nothing was changed; /openapi.json lists what it takes", r.name, header)
		}
	}
	if !r.noBody || req.ContentLength == 0 {
		return nil
	}
	// A body of unknown length may yet be empty.
	first, err := io.ReadAll(io.LimitReader(req.Body, 1))
	if len(first) > 0 {
		return badRequest("%s takes no body, and nothing was changed; options go in the query, and /openapi.json lists them", r.name)
	}
	return err
}
