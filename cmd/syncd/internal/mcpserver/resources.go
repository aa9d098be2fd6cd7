package mcpserver

import (
	"context"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/engine"
)

const markdown = "text/markdown"

// addResources answers for notes itself: the SDK's own list is one for all
// callers, and its templates do not match every name.
func (s *Server) addResources(menu *mcp.Server) {
	menu.AddResourceTemplate(&mcp.ResourceTemplate{
		Name: "note", URITemplate: "memory://{+identifier}", MIMEType: markdown,
		Description: "A note by its path, permalink or title, with or without its vault's name in front",
	}, s.readResource)
	menu.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch req := req.(type) {
			case *mcp.ListResourcesRequest:
				return s.listResources(ctx, req)
			case *mcp.ReadResourceRequest:
				return s.readResource(ctx, req)
			}
			return next(ctx, method, req)
		}
	})
}

// resourceURI escapes all that a client's URL parser might change.
func resourceURI(vault, path string) string {
	escape := func(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }
	return "memory://" + strings.Join(mapped(strings.Split(vault+"/"+path, "/"), escape), "/")
}

func (s *Server) listResources(ctx context.Context, req *mcp.ListResourcesRequest) (*mcp.ListResourcesResult, error) {
	result := &mcp.ListResourcesResult{Resources: []*mcp.Resource{}}
	result.CacheScope = "private"
	t, err := s.newCall(ctx, req.Extra).open("")
	if err != nil {
		return result, nil // no vault yet; some clients give up on a server that fails here
	}
	page := engine.Page{Limit: 500}
	if req.Params != nil {
		page.Cursor = engine.Cursor(req.Params.Cursor)
	}
	list, err := t.List(ctx, t.caller, engine.ListRequest{Page: page})
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	result.NextCursor = string(list.NextCursor)
	result.Resources = mapped(list.Notes, func(n engine.Summary) *mcp.Resource {
		return &mcp.Resource{URI: resourceURI(t.name, n.Path), Name: n.Path, Title: n.Title, MIMEType: markdown, Size: n.Size}
	})
	return result, nil
}

func (s *Server) readResource(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	c, uri := s.newCall(ctx, req.Extra), req.Params.URI
	if !strings.HasPrefix(uri, "memory://") {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	t, id, err := c.address("", uri)
	// A listed URI means its own note, even beside a folder with the vault's name.
	for _, exact := range c.targets() {
		if rest, ok := strings.CutPrefix(uri, resourceURI(exact.name, "")); ok {
			if path, bad := url.PathUnescape(rest); bad == nil && engine.IsNote(path) && exact.knows(path) {
				t, id, err = exact, path, nil
			}
		}
	}
	var n engine.Note
	if err == nil {
		n, err = t.Read(ctx, t.caller, engine.ReadRequest{ID: id})
	}
	if codeOf(err) == engine.CodeNotFound {
		return nil, mcp.ResourceNotFoundError(uri)
	} else if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: markdown, Text: n.Content}}}
	result.CacheScope = "private"
	if n.Content == "" {
		result.Contents[0].Blob = []byte{} // the SDK leaves out an empty text, and one of the two must be there
	}
	return result, nil
}
