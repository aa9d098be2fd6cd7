package httpapi

import (
	"context"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

const (
	binaryType = "application/octet-stream"
	textType   = "text/plain; charset=utf-8"

	// filePolicy lets a browser show a file, but not run it or let it call out.
	filePolicy = "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'self'"
)

// mediaTypes are those of a vault's usual files, the same on every system.
var mediaTypes = map[string]string{
	".md": textType, ".markdown": textType, ".txt": textType, ".base": textType, ".canvas": "application/json; charset=utf-8",
	".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".wav": "audio/wav", ".ogg": "audio/ogg", ".flac": "audio/flac",
	".mp4": "video/mp4", ".webm": "video/webm", ".mov": "video/quicktime", ".ogv": "video/ogg", ".bmp": "image/bmp",
	".json": "application/json; charset=utf-8",
}

type filesInput struct {
	InVault
	Paging
	Folder string `query:"folder"`
	Query  string `query:"q" doc:"Words, or parts of words, that the path must all hold"`
}

type fileInput struct {
	InVault
	Path        string `path:"path"`
	Range       string `header:"Range"`
	IfMatch     string `header:"If-Match"`
	IfNoneMatch string `header:"If-None-Match"`
}

type fileWriteInput struct {
	Writing
	Conditional
	Path string `path:"path"`
}

type filePutInput struct {
	Writing
	Conditional
	Path        string `path:"path"`
	IfNoneMatch string `header:"If-None-Match" doc:"* for only if there is no such file, which is so anyway without If-Match"`
}

func (s *Server) fileRoutes() {
	answer(s, query("GET /v1/files", "listFiles", "List attachments and bases, or find them by name"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *filesInput) (engine.FileList, error) {
			return e.Files(ctx, c, engine.FilesRequest{Page: in.page(), Folder: in.Folder, Query: in.Query})
		})

	get := query("GET /v1/files/{path}", "readFile", "Read a file, or a range of it", http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable)
	respond(&get, http.StatusOK, "*/*", bytesSchema())
	respond(&get, http.StatusPartialContent, "*/*", bytesSchema())
	respond(&get, http.StatusNotModified, "", nil)
	rawVault(s, get, serveFile)

	put := verbOperation("PUT /v1/files/{path}", "put_file")
	put.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{binaryType: {Schema: bytesSchema()}}}
	change(s, adjusted(put, func(r *route) { r.class = uploading }), func(in *filePutInput) (engine.Write, bool, error) {
		return engine.PutFile{Path: in.Path, Content: in.request.Body, IfMatch: in.hash}, false, nil
	})
	change(s, verbOperation("DELETE /v1/files/{path}", "delete_file"), func(in *fileWriteInput) (engine.Write, bool, error) {
		return engine.DeleteFile{Path: in.Path, IfMatch: in.hash}, false, nil
	})
}

func serveFile(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *fileInput) error {
	content, file, err := e.OpenFile(r.Context(), c, in.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	h := w.Header()
	h.Set("Content-Type", mediaType(file.Path))
	h.Set("Content-Security-Policy", filePolicy)
	h.Set("Cache-Control", "private, no-cache")
	if file.Hash != "" {
		h.Set("ETag", etag(file.Hash))
	}
	checked := &refusalCatcher{ResponseWriter: w}
	http.ServeContent(checked, r, "", file.Modified, content)
	switch checked.refused {
	case 0:
		return nil
	case http.StatusPreconditionFailed:
		return &engine.Error{Code: engine.CodeHashMismatch, Detail: "the file has changed; read it again", Path: file.Path, Hash: file.Hash}
	case http.StatusRequestedRangeNotSatisfiable:
		return problem(checked.refused, engine.CodeInvalidRequest, "the range does not fit the file's %d bytes", file.Size)
	}
	return refuse(engine.CodeInternal, "cannot read %s", file.Path)
}

// mediaType never names a script or a style sheet, which a page of the daemon's
// own origin would be allowed to load.
func mediaType(file string) string {
	ext := strings.ToLower(path.Ext(file))
	if known, ok := mediaTypes[ext]; ok {
		return known
	}
	switch t := mime.TypeByExtension(ext); {
	case t == "" || t == jsonType:
		return binaryType
	case strings.Contains(t, "script") || strings.HasPrefix(t, "text/css"):
		return textType
	default:
		return t
	}
}

// A refusalCatcher holds back http.ServeContent's errors, which are plain text.
type refusalCatcher struct {
	http.ResponseWriter
	refused int
}

func (c *refusalCatcher) WriteHeader(status int) {
	if status >= http.StatusBadRequest {
		c.refused = status
		return
	}
	c.ResponseWriter.WriteHeader(status)
}

func (c *refusalCatcher) Write(p []byte) (int, error) {
	if c.refused != 0 {
		return len(p), nil
	}
	return c.ResponseWriter.Write(p)
}
